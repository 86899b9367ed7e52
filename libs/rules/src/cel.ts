import type { Json } from '@deedgate/contracts';
import { EvaluationError, ParseError, type ParseResult, TypeError as CelTypeError } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { environment } from './cel-environment';
import { ExpressionError, lower } from './cel-lower';
import type { Scope, Variable } from './cel-scope';
import { toJson } from './cel-values';

export { ExpressionError };
export { type Facts, type Scope, scopeOf, type Variable } from './cel-scope';

export type Evaluation<T> = { ok: true; value: T } | { ok: false; error: string };

export interface Expression {
  readonly source: string;
  /** The variables that it reads. */
  readonly uses: ReadonlySet<string>;
  /** Its CEL type, as far as that is known before it runs: `bool`, `string`, `double`, … or `dyn`. */
  readonly type: string;
  evaluate(scope: Scope): Evaluation<Json>;
  /** Anything but a boolean is an error. */
  test(scope: Scope): Evaluation<boolean>;
}

const cache = new LRUCache<string, Expression>({ max: 10_000, memoMethod: (source) => compile(source) });

/** Throws an ExpressionError. What it returns never throws. */
export const compileExpression = (source: string): Expression => cache.peek(source) ?? cache.memo(source);

function compile(source: string): Expression {
  const uses = new Set<Variable>();
  const { program, type } = build(source, uses);
  const variables = [...uses];
  function run<T>(scope: Scope, convert: (value: unknown) => T): Evaluation<T> {
    try {
      return { ok: true, value: convert(program(scope.contextFor(variables))) };
    } catch (error) {
      return { ok: false, error: explain(error) };
    }
  }
  return { source, uses, type, evaluate: (scope) => run(scope, toJson), test: (scope) => run(scope, toBoolean) };
}

function build(source: string, uses: Set<Variable>): { program: ParseResult; type: string } {
  try {
    const program = environment.parse(lower(environment.parse(source).ast, { locals: [], uses }));
    const { error, type = 'dyn' } = program.check();
    if (error) throw error;
    return { program, type };
  } catch (error) {
    if (error instanceof ExpressionError) throw error;
    throw new ExpressionError(error instanceof ParseError ? syntaxError(source, error) : `${explain(error)}.`);
  }
}

function syntaxError(source: string, { summary, range, code }: ParseError): string {
  if (code === 'limit_exceeded') return `The expression is too large (${summary}). Split it, or use "in" with a list.`;
  const rest = source.slice(range?.start ?? 0);
  const place = rest.trim() ? `at "${rest.slice(0, 20).replace(/\s+/g, ' ')}"` : 'at the end';
  let mend = 'Check the quotes, brackets and operators.';
  if (/^(and|or|not)\b/i.test(rest) || /^not\b/i.test(source)) mend = 'Write &&, || and ! for and, or and not.';
  else if (rest.startsWith('=')) mend = 'Compare with ==.';
  else if (code === 'invalid_escape_sequence') mend = String.raw`Write a pattern as a raw string, such as r'\d+'.`;
  return `Syntax error ${place} (${summary}). ${mend}`;
}

function toBoolean(value: unknown): boolean {
  if (typeof value === 'boolean') return value;
  throw new Error('The condition gave something other than true or false');
}

/** cel-js quotes the rewritten source in `message`, so only its summary is shown. */
function explain(error: unknown): string {
  if (!(error instanceof EvaluationError || error instanceof CelTypeError)) {
    return error instanceof Error ? error.message : String(error);
  }
  const summary = error.summary
    .replace(/dyn<(\w+)>/g, '$1')
    .replace(/'_(divisor|whole)\((.*)\)'/, "'$2' where a number is needed")
    .replace(/'_/, "'")
    .replace(/^Unknown variable: (\w+)/, '"$1" is not available here')
    .replace(/^(no such|found no matching) overload(:| for)/, 'These types do not fit:');
  return /string \+ double|double \+ string/.test(summary)
    ? `${summary}; turn a number to text with string()`
    : summary;
}
