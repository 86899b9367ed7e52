import { type ActionFact, type ReviewRecord, timestamp } from '@deedgate/contracts';
import { type ActionState, type FactOf, isManualTask, termsOf } from './action-state';
import { foresee } from './evolve';
import { hasQuorum } from './seats';

export type Vote = Pick<
  ReviewRecord,
  'reviewer_id' | 'reviewer_kind' | 'reviewer_role' | 'reviewer_roles' | 'decision' | 'standing_id' | 'comment'
>;

/** A ReviewRecord on the action as last assessed. */
export function reviewFact(state: ActionState, { comment, ...vote }: Vote, now: number): FactOf<'review.recorded'> {
  const data = {
    review_id: `rev_${state.id.slice('act_'.length)}_${state.reviews.length + 1}`,
    request_id: state.id,
    ...vote,
    reviewed_at: timestamp(now),
    digest: termsOf(state)?.digest ?? '',
    policy_version: state.assessment?.policy_version ?? '',
  };
  return { type: 'review.recorded', data, secret: comment === undefined ? undefined : { comment } };
}

/** The facts, and after them the EffectRequest if they complete the approval. */
export function withEffectRequest(before: ActionState, facts: ActionFact[]): ActionFact[] {
  const state = foresee(before, facts);
  const terms = termsOf(state);
  const review = state.counted.at(-1);
  const waiting = state.status === 'awaiting_review' || state.status === 'awaiting_release';
  if (!terms || !review || !waiting || isManualTask(state)) return facts;
  if (!hasQuorum(state) || (terms.requirements.release && !state.release)) return facts;

  const data = {
    request_id: state.id,
    boundary: 'effect-bearing',
    effect_type: state.request.tool,
    // The caller's own key is not sent on: another agent may have chosen the same one.
    idempotency_key: state.id,
    requested_by: state.request.agent,
    review_id: review.review_id,
    reversibility: terms.reversibility,
    digest: terms.digest,
  };
  return [...facts, { type: 'effect.requested', data }];
}
