import { regexes } from './cel-environment';

/** The escapes that JSON Schema's dialect, ECMA-262, has and RE2 spells otherwise. */
const toRe2 = (pattern: string) =>
  pattern.replace(/\\(?:u([\da-f]{4})|u\{([\da-f]+)\}|.)/gi, (escape, four?: string, any?: string) =>
    (four ?? any) ? `\\x{${four ?? any}}` : escape,
  );

/** Escapes and classes are single tokens, so that brackets within them are not counted. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|[^]/g;

/** The offsets at which each top-level group closes, and whether a `|` stands outside all groups. */
function outline(pattern: string): { ends: number[]; alternates: boolean } {
  const ends: number[] = [];
  let [depth, alternates] = [0, false];
  for (const { 0: token, index } of pattern.matchAll(TOKEN)) {
    if (token === '(') depth += 1;
    else if (token === ')' && --depth === 0) ends.push(index);
    else if (token === '|' && depth === 0) alternates = true;
  }
  return { ends, alternates };
}

/** RE2 has no lookahead, but one right after `^`, as in zod's emails and most password rules, is a second match. */
function matcher(pattern: string): (text: string) => boolean {
  const { ends, alternates } = outline(pattern);
  const [end] = ends;
  if (/^\^\(\?[=!]/.test(pattern) && end !== undefined && !alternates) {
    const ahead = matcher(`^(?:${pattern.slice(4, end)})`);
    const rest = matcher(`^${pattern.slice(end + 1)}`);
    return (text) => ahead(text) === (pattern[3] === '=') && rest(text);
  }
  const regex = regexes.memo(pattern);
  return (text) => regex.test(text);
}

/** Ajv's engine for `pattern`. It shares compiled patterns by what `toString` gives. */
export function linearRegExp(pattern: string) {
  try {
    return { test: matcher(toRe2(pattern)), toString: () => pattern };
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : '';
    throw new Error(
      `The pattern ${JSON.stringify(pattern)} cannot be used (${reason}). Use no backreference, and lookahead only right after ^.`,
      { cause },
    );
  }
}
linearRegExp.code = 'linearRegExp';
