import { type Progress, type Step, timestamp } from '@deedgate/contracts';
import { type ActionState, termsOf } from './action-state';
import { awaitedRoles } from './entitlement';

export interface NextStep {
  step: Step;
  /** When it falls due, if not at once. */
  at?: string;
}

/** Time for the holder of a claim to record an answer that came just before its deadline. */
const RECORDING_GRACE_MS = 1000;

export function nextReminderAt(state: ActionState): string | undefined {
  const every = termsOf(state)?.remind_every_ms;
  const since = state.remindedAt ?? state.assessment?.judged_at;
  return every && since ? timestamp(Date.parse(since) + every) : undefined;
}

export const escalationDue = (state: ActionState) => (state.escalatedTo ? undefined : termsOf(state)?.escalate);

function nextReviewTimer(state: ActionState): string | undefined {
  return [termsOf(state)?.expires_at, nextReminderAt(state), escalationDue(state)?.at].sort()[0];
}

/** What an action needs next. `STEPS` says which service that falls to. */
export function nextStep(state: ActionState): NextStep | undefined {
  switch (state.status) {
    case 'received':
      if (!state.unassessed) return { step: 'preview' };
      return { step: state.look && !state.observed ? 'observe' : 'assess' };
    case 'awaiting_review':
    case 'awaiting_release':
      return { step: 'review', at: nextReviewTimer(state) };
    case 'approved':
      if (state.request.kind === 'read') return { step: 'read' };
      return state.held ? { step: 'execute', at: state.held.until } : (state.deferred ?? { step: 'execute' });
    case 'executing':
      if (state.effect) return { step: 'link' };
      if (state.attempt?.open)
        return { step: 'abandon', at: timestamp(Date.parse(state.attempt.deadline) + RECORDING_GRACE_MS) };
      return state.deferred;
    case 'unknown':
      return state.deferred;
    default:
      return undefined;
  }
}

export function progressOf(before: ActionState | undefined, after: ActionState): Progress {
  const next = nextStep(after);
  return {
    status: after.status,
    from: before?.status === after.status ? undefined : before?.status,
    step: next?.step,
    at: next?.at,
    blocked_by: after.held?.by,
    roles: awaitedRoles(after),
  };
}
