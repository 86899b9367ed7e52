import { AUDITOR, OPERATOR, personHolds, type Principal } from '@deedgate/contracts';
import { type ActionState, isManualTask, termsOf } from './action-state';
import { openRoles, requiredRoles } from './seats';

/** The roles of an action's reviewers: those it asks for or asked for, and the one that reviews its tool. */
export function reviewerRoles(state: ActionState): string[] {
  const terms = termsOf(state);
  const earlier = state.earlierSeats?.map(({ role }) => role) ?? [];
  const voted = state.reviews.flatMap(({ reviewer_roles }) => reviewer_roles);
  return [...new Set([...(terms ? [terms.reviewer_role] : []), ...requiredRoles(state), ...earlier, ...voted])];
}

export const stewardRoles = (state: ActionState) => [...reviewerRoles(state), OPERATOR];

/** The role in which this person may undo the action or settle its outcome. */
export function stewardRole(state: ActionState, principal: Principal): string | undefined {
  return stewardRoles(state).find((role) => personHolds(principal, role));
}

export function maySee(state: ActionState, principal: Principal): boolean {
  if (principal.kind === 'agent') return principal.id === state.request.agent;
  if (personHolds(principal, AUDITOR) || personHolds(principal, OPERATOR)) return true;
  return reviewerRoles(state).some((role) => principal.roles.includes(role));
}

/** Citing an action shows it to the citer's reviewers, so an agent cannot open just any action to them by its id. */
export const maySeeCited = (cited: ActionState, { request }: ActionState, principal: Principal): boolean =>
  cited.request.agent === request.agent ||
  cited.request.subject === request.subject ||
  cited.request.kind === 'support' ||
  maySee(cited, principal);

/** The roles in whose queue the action stands. */
export function awaitedRoles(state: ActionState): string[] | undefined {
  switch (state.status) {
    case 'awaiting_review':
      return isManualTask(state) ? reviewerRoles(state) : openRoles(state);
    case 'awaiting_release':
      return requiredRoles(state);
    case 'unknown':
      return [...new Set(stewardRoles(state))];
    default:
      return undefined;
  }
}
