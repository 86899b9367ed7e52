import type { EffectRequest, RequestContent, ReviewRecord, Terms } from '@deedgate/contracts';
import { type ActionState, hasExpired, termsOf } from './action-state';
import { type ControlState, isHalted, standingInForce, toolIn } from './control-state';
import { digestOf } from './digest';
import { hasQuorum, requiredRoles } from './seats';

/** What the store says beyond the action's own stream. */
export interface Surroundings {
  control: ControlState;
  runCancelled: boolean;
  now: number;
}

interface Case extends Surroundings {
  state: ActionState;
  content: RequestContent;
  terms: Terms;
  request: EffectRequest;
  review: ReviewRecord | undefined;
}

function hasRequiredRole({ state, terms, review }: Case): boolean {
  if (terms.requirements.seats.length === 0) return review?.reviewer_kind === 'policy';
  return review?.reviewer_kind !== 'policy' && requiredRoles(state).some((role) => role === review?.reviewer_role);
}

function isIndependent({ state, content, terms }: Case): boolean {
  if (terms.requirements.own_user) return true;
  const people = state.counted.filter(({ reviewer_kind: kind }) => kind === 'person' || kind === 'standing');
  return state.release?.by !== content.user_id && people.every(({ reviewer_id }) => reviewer_id !== content.user_id);
}

function hasCurrentDigest({ state, control, terms, request, review }: Case): boolean {
  const digest = digestOf(state, toolIn(control.rulebook, state.request.tool));
  return terms.digest === digest && request.digest === digest && review?.digest === digest;
}

/** Each condition, under the code that is given when it fails. They are tried in this order. */
export const CONDITIONS = [
  ['already_started', ({ state }) => !state.attempt?.open && !state.effect],
  ['cancelled', ({ state, runCancelled }) => !state.cancellation && !runCancelled],
  ['expired', ({ state, now }) => !hasExpired(state, now)],
  [
    'not_effect_bearing',
    ({ request, state }) => request.boundary === 'effect-bearing' && state.request.boundary !== 'support-only',
  ],
  ['dry_run', ({ state }) => !state.request.dry_run],
  ['no_evidence', ({ content }) => content.evidence_refs.length > 0],
  ['no_idempotency_key', ({ request }) => request.idempotency_key !== ''],
  ['review_not_found', ({ review }) => review !== undefined],
  [
    'review_of_other_request',
    ({ state, request, review }) => review?.request_id === state.id && request.request_id === state.id,
  ],
  ['review_not_approved', ({ review }) => review?.decision === 'approved'],
  ['wrong_reviewer_role', hasRequiredRole],
  ['rejected', ({ state }) => state.counted.every(({ decision }) => decision === 'approved')],
  ['stale_rulebook', ({ state, control }) => state.assessment?.policy_version === control.version],
  ['stale_digest', hasCurrentDigest],
  ['no_quorum', ({ state }) => hasQuorum(state)],
  ['own_approval', isIndependent],
  ['not_released', ({ state, terms }) => !terms.requirements.release || state.release?.digest === terms.digest],
  [
    'standing_approval_ended',
    ({ review, control, now }) =>
      review?.reviewer_kind !== 'standing' || standingInForce(control, now).some(({ id }) => id === review.standing_id),
  ],
  [
    'no_reservation',
    ({ state, terms }) => terms.limits.every((limit) => state.assessment?.reservations?.includes(limit)),
  ],
  ['halted', ({ state, control }) => !isHalted(control, state.request.agent, state.request.tool)],
] as const satisfies readonly (readonly [string, (given: Case) => boolean])[];

export type RefusalCode = (typeof CONDITIONS)[number][0] | 'no_effect_request' | 'erased';
export type ExecutionDecision = { ok: true } | { ok: false; code: RefusalCode };

/** The one check that every effect passes, on the events that its claim is stored after. */
export function canExecute(state: ActionState, { control, runCancelled, now }: Surroundings): ExecutionDecision {
  const { content, effectRequest: request } = state;
  const terms = termsOf(state);
  if (!content) return { ok: false, code: 'erased' };
  // A proposal never passes: only the EffectRequest that its approval appends can.
  if (!request || !terms) return { ok: false, code: 'no_effect_request' };

  const review = state.counted.find(({ review_id }) => review_id === request.review_id);
  const given = { control, runCancelled, now, state, content, terms, request, review };
  const failed = CONDITIONS.find(([, holds]) => !holds(given));
  return failed ? { ok: false, code: failed[0] } : { ok: true };
}
