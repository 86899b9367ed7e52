import type { ActionFact, StandingApproval } from '@deedgate/contracts';
import {
  type ActionState,
  type ControlState,
  hasQuorum,
  isManualTask,
  reviewFact,
  seatsOf,
  standingInForce,
  termsOf,
  type Vote,
} from '@deedgate/domain';
import { compileExpression, scopeFor } from '@deedgate/rules';

const approvalBy = (kind: 'policy' | 'person' | 'standing', id: string, role: string): Vote => ({
  reviewer_id: id,
  reviewer_kind: kind,
  reviewer_role: role,
  reviewer_roles: kind === 'policy' ? [] : [role],
  decision: 'approved',
});

/** The approval that policy writes itself: its own where nobody is needed, or that of the person who commanded an undo. */
export function approvalAtOnce(state: ActionState, now: number): ActionFact[] {
  const terms = termsOf(state);
  const { undoes } = state.request;
  if (!terms) return [];
  if (terms.requirements.seats.length === 0) {
    return [reviewFact(state, approvalBy('policy', 'policy', 'policy'), now)];
  }
  // The command was given on the state of the first round. Without a record of how the effect left its resource,
  // somebody has to look at what a rollback would overwrite.
  const expects = state.content?.expects;
  const sighted = state.round === 1 && (!expects || expects.watched !== undefined);
  if (!undoes?.commanded_by || !sighted || isManualTask(state) || hasQuorum(state)) return [];
  const vote = reviewFact(state, approvalBy('person', undoes.commanded_by, undoes.role), now);
  const release: ActionFact = { type: 'action.released', data: { by: undoes.commanded_by, digest: terms.digest } };
  return terms.requirements.release ? [vote, release] : [vote];
}

/** The standing approvals that cover the action. None does if a person is needed for any reason but its reversibility. */
export function standingApprovalsFor(state: ActionState, control: ControlState, now: number): StandingApproval[] {
  const [seats, ...others] = seatsOf(state);
  const ahead = state.assessed?.why?.every(({ code }) => code === 'compensatable');
  if (!ahead || seats?.quorum !== 1 || others.length > 0 || state.counted.length > 0 || state.earlierSeats?.length)
    return [];
  const { agent, tool, subject } = state.request;
  return standingInForce(control, now).filter((standing) => {
    if (standing.tool !== tool || (standing.agent ?? agent) !== agent || standing.role !== seats.role) return false;
    const isOwn = standing.granted_by === state.content?.user_id || standing.own_subjects?.includes(subject);
    if (isOwn && !termsOf(state)?.requirements.own_user) return false;
    const covered = compileExpression(standing.when).test(scopeFor(state, now));
    return covered.ok && covered.value;
  });
}

export const standingVote = (state: ActionState, { id, granted_by, role }: StandingApproval, now: number): ActionFact =>
  reviewFact(state, { ...approvalBy('standing', granted_by, role), standing_id: id }, now);
