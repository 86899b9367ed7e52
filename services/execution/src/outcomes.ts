import { type ActionFact, type Json, type JsonObject, type Report, timestamp, type Tool } from '@deedgate/contracts';
import { type ActionState, effectFact, type FactOf } from '@deedgate/domain';
import { compileExpression, scopeFor } from '@deedgate/rules';
import type { Outcome } from './connectors';

/** What a tool and its connector allow after an attempt that settled nothing. */
export interface Recourse {
  maxAttempts: number;
  /** No attempt starts later than this after the first. */
  budgetMs: number;
  keyLifetimeMs: number;
  timeoutMs: number;
  canVerify: boolean;
}

/** Time to make a claim durable, on top of the tool's timeout. */
export const CLAIM_MARGIN_MS = 2000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 60_000;
/** Lookups come after 1 s, 4 s, 16 s and so on, for about an hour and a half. */
const MAX_LOOKUPS = 8;
const LONGEST_FOLLOW_MS = 3_600_000;
/** About a month of hourly looks. */
const MAX_FOLLOWS = 750;

/** The gate itself held the effect back after claiming it. That never makes it fail, even on its last try. */
export const WITHHELD: Outcome = {
  kind: 'not_sent',
  error: 'A halt, a change of rules or a delay stopped it just before it was sent.',
};

/** The id spreads out the retries of actions that failed together. */
const backOff = ({ id }: ActionState, tries: number) =>
  Math.min(FIRST_RETRY_MS * 2 ** (tries - 1), LONGEST_RETRY_MS) * (1 + parseInt(id.slice(-2), 16) / 1024);

export const reportOf = (outcome: Outcome): Report => ({
  result: 'result' in outcome ? outcome.result : undefined,
  raw: 'raw' in outcome ? outcome.raw : undefined,
  error: 'error' in outcome ? outcome.error : undefined,
});

/** Whether the tool itself answered, as against a failure on the way. */
export const wasAnswered = (outcome: Outcome) =>
  outcome.kind === 'done' || (outcome.kind === 'ambiguous' && outcome.answered === true);

/** Applies the tool's `failed_when`. If that cannot be evaluated, nobody knows what the reply means. */
export function interpret(
  outcome: Outcome,
  { failed_when }: Tool,
  state: ActionState,
  now: number,
  args?: JsonObject,
): Outcome {
  if (failed_when === undefined || !wasAnswered(outcome)) return outcome;
  const { result = null, raw } = reportOf(outcome);
  const failed = compileExpression(failed_when).test(
    scopeFor(state, now).with({ args, result, is_error: outcome.kind !== 'done' }),
  );
  if (!failed.ok)
    return { kind: 'ambiguous', error: "The tool's failed_when could not be evaluated on this reply.", result, raw };
  return failed.value ? { kind: 'refused', error: 'The tool reported that it did not happen.', result, raw } : outcome;
}

type Deferral = FactOf<'effect.deferred'>['data'];

const defer = (
  cause: Deferral['cause'],
  step: NonNullable<Deferral['next']>['step'],
  at: number,
  report?: Report,
): ActionFact => ({
  type: 'effect.deferred',
  data: { cause, next: { step, at: timestamp(at) } },
  secret: report,
});

/** Whether an attempt made at this time would be recognised as a repeat of the first. */
export function keyLivesAt(state: ActionState, at: number, { keyLifetimeMs, timeoutMs }: Recourse): boolean {
  const arrivesBy = at + CLAIM_MARGIN_MS + timeoutMs;
  return state.attempt !== undefined && arrivesBy < Date.parse(state.attempt.firstAt) + keyLifetimeMs;
}

/** After an ambiguous attempt that cannot be repeated: a lookup if the tool has one, and else `unknown`. */
export function stopSending(state: ActionState, canVerify: boolean, now: number, report?: Report): ActionFact[] {
  return [canVerify ? defer('ambiguous', 'verify', now, report) : effectFact(state, 'unknown', now, report)];
}

function retryAt(
  state: ActionState,
  outcome: Outcome,
  { maxAttempts, budgetMs }: Recourse,
  now: number,
): number | undefined {
  const { number = 0, firstAt = timestamp(now) } = state.attempt ?? {};
  const at = now + Math.max(backOff(state, number), (outcome.kind === 'not_sent' && outcome.retryAfterMs) || 0);
  return outcome === WITHHELD || (number < maxAttempts && at <= Date.parse(firstAt) + budgetMs) ? at : undefined;
}

/** What to record when an attempt ends, or when its claim runs out. */
export function afterAttempt(
  state: ActionState,
  attempt: number,
  outcome: Outcome,
  recourse: Recourse,
  now: number,
  after?: Json,
): ActionFact[] {
  const report = reportOf(outcome);
  // A success counts however late it comes. Any other news from an attempt that was given up on proves nothing.
  if (outcome.kind === 'done') {
    return state.effect?.result === 'succeeded' ? [] : [effectFact(state, 'succeeded', now, { after, ...report })];
  }
  if (!state.attempt?.open || state.attempt.number !== attempt) return [];
  if (outcome.kind === 'pending') return [defer('pending', 'follow', now + FIRST_RETRY_MS, report)];

  const uncertain = state.uncertain || outcome.kind === 'ambiguous';
  const at = outcome.kind === 'refused' ? undefined : retryAt(state, outcome, recourse, now);
  if (at !== undefined && (!uncertain || keyLivesAt(state, at, recourse))) {
    return [defer(outcome.kind === 'ambiguous' ? 'ambiguous' : 'not_sent', 'execute', at, report)];
  }
  return uncertain ? stopSending(state, recourse.canVerify, now, report) : [effectFact(state, 'failed', now, report)];
}

/** The second look failed, so nothing was sent. It is tried again as often as an attempt would be. */
export function afterBlindLook(
  state: ActionState,
  error: string,
  { maxAttempts }: Recourse,
  now: number,
): ActionFact[] {
  if (state.lookups + 1 >= maxAttempts) return [effectFact(state, 'failed', now, { error })];
  return [defer('not_sent', 'execute', now + backOff(state, state.lookups + 1), { error })];
}

/** A lookup that finds nothing proves nothing, so the effect is `unknown` while further ones are tried. */
export function afterMiss(state: ActionState, now: number): ActionFact[] {
  const unknown = state.effect ? [] : [effectFact(state, 'unknown', now, state.report)];
  const last: ActionFact = { type: 'effect.deferred', data: { cause: 'not_found' } };
  return [
    ...unknown,
    state.lookups + 1 < MAX_LOOKUPS ? defer('not_found', 'verify', now + 1000 * 4 ** state.lookups) : last,
  ];
}

/** What to record after asking how a pending effect stands. */
export function afterFollow(state: ActionState, outcome: Outcome, now: number, after?: Json): ActionFact[] {
  if (outcome.kind === 'done') return [effectFact(state, 'succeeded', now, { after, ...reportOf(outcome) })];
  if (outcome.kind === 'refused') return [effectFact(state, 'failed', now, reportOf(outcome))];
  if (state.lookups >= MAX_FOLLOWS) return [effectFact(state, 'unknown', now, state.report)];
  return [defer('pending', 'follow', now + Math.min(2 * FIRST_RETRY_MS * 2 ** state.lookups, LONGEST_FOLLOW_MS))];
}
