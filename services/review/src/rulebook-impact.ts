import type { AffectedAction, Rulebook } from '@deedgate/contracts';
import { type ActionState, sameTerms, termsOf } from '@deedgate/domain';
import { judge } from '@deedgate/rules';

/** What a rulebook would do to an action that has not been sent, if anything. It does not foresee a limit filling up. */
export function impactOn(state: ActionState, rulebook: Rulebook, now: number): AffectedAction | undefined {
  const { content, assessment } = state;
  if (!content || !assessment) return undefined;
  const verdict = judge({ state, content, rulebook, version: '', circumstances: assessment.circumstances, now });
  const votes = state.counted.filter(({ reviewer_kind }) => reviewer_kind !== 'policy').length;
  const action = { action_id: state.id, action_type: state.request.tool, voided_reviews: votes };
  if (verdict.kind === 'observe') return { ...action, change: 'observed_again', voided_reviews: 0 };

  const { denial, terms } = verdict.assessment;
  if (denial) return { ...action, change: 'denied', denial: { ...denial, message: verdict.content.message ?? '' } };
  const roles = terms?.requirements.seats.map(({ role }) => role) ?? [];
  const wasReviewed = termsOf(state)?.requirements.seats.length !== 0;
  if (sameTerms(termsOf(state), terms) || (roles.length === 0 && !wasReviewed)) return undefined;
  return { ...action, change: roles.length === 0 ? 'runs_without_review' : 'needs_new_review', roles };
}
