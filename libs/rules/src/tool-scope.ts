import {
  type Json,
  type JsonObject,
  type Look,
  type Observation,
  type Tool,
  type UndoPlan,
  valueAt,
} from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import { compileExpression, type Scope, scopeOf } from './cel';

/** An expression failed. Its text may quote rules or observed state, so it is not for the agent. */
export class RuleError extends Error {
  constructor(
    readonly where: string,
    cause: string,
  ) {
    super(`${where}: ${cause}`);
  }
}

export function valueOf(source: string, scope: Scope, where: string): Json {
  const evaluation = compileExpression(source).evaluate(scope);
  if (!evaluation.ok) throw new RuleError(where, evaluation.error);
  return evaluation.value;
}

/** A condition that is left out is true. */
export function holds(source: string | undefined, scope: Scope, where: string): boolean {
  if (source === undefined) return true;
  const evaluation = compileExpression(source).test(scope);
  if (!evaluation.ok) throw new RuleError(where, evaluation.error);
  return evaluation.value;
}

export const argumentsOf = (sources: Record<string, string>, scope: Scope, where: string): JsonObject =>
  Object.fromEntries(
    Object.entries(sources).map(([name, source]) => [name, valueOf(source, scope, `${where}.args.${name}`)]),
  );

/** What expressions know of an action as it stands. */
export const scopeFor = (state: ActionState, now: number): Scope =>
  scopeOf({
    agent: state.request.agent,
    user: state.content?.user_id,
    tool: state.request.tool,
    action_id: state.id,
    args: state.content?.payload,
    now,
    resource: state.assessed?.resource,
    before: state.observed?.observation?.before,
  });

export function lookOf({ observe }: Tool, scope: Scope): Look | undefined {
  return observe && { ...observe, args: argumentsOf(observe.args, scope, 'observe') };
}

/** What a look's reply says of the resource, or nothing if it is an error that does not mean "missing". */
export function observationOf(look: Look, result: Json, isError: boolean, scope: Scope): Observation | undefined {
  const missing =
    look.missing_when !== undefined &&
    compileExpression(look.missing_when).test(scope.with({ result, is_error: isError }));
  if (missing && missing.ok && missing.value) return { before: null, watched: null };
  if (isError || (missing && !missing.ok)) return undefined;
  const watched = look.watch?.map((path) => [path, valueAt(result, path) ?? null] as const);
  return { before: result, watched: watched ? Object.fromEntries(watched) : result };
}

/** The undo, as far as it can be worked out before the effect. */
export function undoPlanOf({ undo }: Tool, scope: Scope): UndoPlan | undefined {
  if (!undo || 'manual' in undo) return undo;
  const sources = Object.entries(undo.args);
  const later = sources.filter(([, source]) =>
    ['result', 'is_error'].some((name) => compileExpression(source).uses.has(name)),
  );
  const args = argumentsOf(Object.fromEntries(sources.filter((entry) => !later.includes(entry))), scope, 'undo');
  return { tool: undo.tool, args, from_result: later.length > 0 ? Object.fromEntries(later) : undefined };
}
