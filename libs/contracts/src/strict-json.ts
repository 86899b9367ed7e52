import { visit, type JSONPath } from 'jsonc-parser';
import { Json, LIMITS } from './json';
import { invalidFields } from './problem';

const parseJson = (text: string) => Json.parse(JSON.parse(text));

/** The digits that give a number its value, without sign, point, exponent or padding zeros. */
const significantDigits = (literal: string) => /[1-9](\d*[1-9])?/.exec(literal.replace(/e.*|\./gi, ''))?.[0];

/** Whether reading this literal as a double, and writing it back, would give another number. */
function wouldBeRounded(literal: string, value: number): boolean {
  if (Number.isInteger(value) && !Number.isSafeInteger(value) && /^-?\d+$/.test(literal)) return true;
  const written = String(value);
  return written !== literal && significantDigits(written) !== significantDigits(literal);
}

interface Flaw {
  kind: 'depth' | 'duplicate' | 'rounded' | 'surrogate';
  path: JSONPath;
  offset: number;
  length: number;
}

const LONE_SURROGATE = /\p{Surrogate}/u;

const LONG_NUMBER = /\d{16}|e\+/;

/** Whether a parsed value is within the depth, and has no broken text and no number that may have been rounded. */
export function isPlainJson(value: unknown, depth: number = LIMITS.depth): value is Json {
  if (typeof value === 'string') return !LONE_SURROGATE.test(value);
  if (typeof value === 'number') return Number.isFinite(value) && !LONG_NUMBER.test(String(value));
  if (typeof value !== 'object' || value === null) return value === null || typeof value === 'boolean';
  const parts: unknown[] = Array.isArray(value) ? value : Object.keys(value).concat(Object.values(value));
  return depth > 0 && parts.every((part) => isPlainJson(part, depth - 1));
}

/** Reports what `JSON.parse` let through in silence. `found` must throw on `depth`, to end the descent. */
function inspect(text: string, parsed: Json, found: (flaw: Flaw) => void): void {
  // Most JSON is written just as it would be written back, so parsing it can have lost nothing.
  if (isPlainJson(parsed) && JSON.stringify(parsed) === text) return;
  const keys: (Set<string> | undefined)[] = [];
  const enter = (seen: Set<string> | undefined, offset: number, path: () => JSONPath) => {
    if (keys.push(seen) > LIMITS.depth) found({ kind: 'depth', path: path().slice(0, 3), offset, length: 1 });
  };
  visit(text, {
    onObjectBegin: (offset, _length, _line, _column, path) => enter(new Set(), offset, path),
    onArrayBegin: (offset, _length, _line, _column, path) => enter(undefined, offset, path),
    onObjectEnd: () => keys.pop(),
    onArrayEnd: () => keys.pop(),
    onObjectProperty(key, offset, length, _line, _column, path) {
      const seen = keys.at(-1);
      if (seen?.has(key)) found({ kind: 'duplicate', path: [...path(), key], offset, length });
      if (LONE_SURROGATE.test(key)) found({ kind: 'surrogate', path: path(), offset, length });
      seen?.add(key);
    },
    onLiteralValue(value: unknown, offset, length, _line, _column, path) {
      if (typeof value === 'string' && LONE_SURROGATE.test(value))
        found({ kind: 'surrogate', path: path(), offset, length });
      if (typeof value === 'number' && wouldBeRounded(text.slice(offset, offset + length), value)) {
        found({ kind: 'rounded', path: path(), offset, length });
      }
    },
  });
}

const ADVICE = {
  depth: `is nested more than ${LIMITS.depth} levels deep`,
  duplicate: 'appears twice',
  rounded: 'is a number that would be rounded; send it as a string',
  surrogate: 'holds half of a surrogate pair, as when an emoji is cut in two',
};

/** Parses a caller's JSON, and throws a Problem for anything that two parsers could read differently. */
export function parseRequestJson(text: string): Json {
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    throw invalidFields([{ field: 'body', message: `is not JSON (${String(error)})` }]);
  }
  inspect(text, value, ({ kind, path }) => {
    throw invalidFields([{ field: path.join('.') || 'body', message: ADVICE[kind] }]);
  });
  return value;
}

/**
 * Reads a tool's reply, which cannot be refused. A number that would be rounded becomes a string of its exact digits.
 * What is not JSON, or is too deep or ambiguous, is kept as `{text}`.
 */
export function parseResultJson(text: string): Json {
  let exact = '';
  let copied = 0;
  try {
    const value = parseJson(text);
    inspect(text, value, ({ kind, offset, length }) => {
      if (kind === 'depth' || kind === 'duplicate') throw new RangeError(kind);
      if (kind !== 'rounded') return;
      exact += `${text.slice(copied, offset)}"${text.slice(offset, offset + length)}"`;
      copied = offset + length;
    });
    return copied === 0 ? value : parseJson(exact + text.slice(copied));
  } catch {
    return { text };
  }
}
