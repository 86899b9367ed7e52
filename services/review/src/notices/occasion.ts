import { type ActionFact, OPERATOR } from '@deedgate/contracts';
import { type ActionState, awaitedRoles, requiredRoles, termsOf } from '@deedgate/domain';

export type Reason = 'request' | 'new_round' | 'release' | 'reminder' | 'escalation' | 'unknown' | 'late_success';

/** Something that people must hear of. It is told once for each `key`. */
export interface Occasion {
  reason: Reason;
  key: string;
  roles: string[];
}

function reasonOfWait(state: ActionState, history: ActionFact[]): Reason {
  const isRelease = state.status === 'awaiting_release';
  for (const { type } of history.toReversed()) {
    if (type === 'review.reminded') return 'reminder';
    if (type === 'review.escalated') return 'escalation';
    if (type === (isRelease ? 'review.recorded' : 'action.assessed')) break;
  }
  return isRelease ? 'release' : state.round > 1 ? 'new_round' : 'request';
}

/**
 * What calls for people now. It follows from the action as it stands, so a notice that comes late is never about
 * something that is over, and the reminders missed in an outage become one.
 */
export function occasionOf(state: ActionState, history: ActionFact[]): Occasion | undefined {
  const { status, remindedAt } = state;
  const roles = awaitedRoles(state);
  if (roles && status === 'unknown') return { reason: 'unknown', key: 'unknown', roles };
  if (roles) {
    const key = JSON.stringify([status, termsOf(state)?.digest, requiredRoles(state), remindedAt]);
    return { reason: reasonOfWait(state, history), key, roles };
  }
  const wasCalledFailed = history.some(({ type, data }) => type === 'effect.recorded' && data.result === 'failed');
  return wasCalledFailed && state.effect?.result === 'succeeded'
    ? { reason: 'late_success', key: 'late_success', roles: [OPERATOR] }
    : undefined;
}
