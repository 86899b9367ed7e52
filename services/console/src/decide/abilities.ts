import { type Action, answersTo, AUDITOR, awaitsPerson, isUnresolved, type Me, OPERATOR } from '@deedgate/contracts';

// These only choose what to offer. The gate judges every command again.

export const countedReviews = (action: Action) =>
  action.reviews.filter((review) => action.counted_reviews?.includes(review.review_id));

const approvals = (action: Action) => countedReviews(action).filter((review) => review.decision === 'approved');

export const approvalCount = (action: Action) => ({
  given: approvals(action).length,
  needed: action.requirements?.seats.reduce((total, { quorum }) => total + quorum, 0) ?? 0,
});

/** Whether it waits for a person to say what happened, rather than whether it may. */
export const needsSettling = (action: Action) =>
  action.status === 'unknown' || (action.task !== undefined && action.status === 'awaiting_review');

/** Why this person cannot decide on a waiting action, if they cannot. */
export function obstacle(action: Action, me: Me): string | undefined {
  const awaited = action.awaiting_roles ?? [];
  const voting = action.status === 'awaiting_review' && !needsSettling(action);
  if (voting && approvals(action).some((review) => review.reviewer_id === me.id && review.reviewer_kind === 'person')) {
    return `You approved this. It waits for another ${awaited.join(' or ')}.`;
  }
  if (!awaited.some((role) => me.roles.includes(role))) return `This waits for ${awaited.join(' or ')}.`;
  if (answersTo(me, action.user_id) && !action.requirements?.own_user) {
    return 'This was asked for on your behalf, so someone else must decide.';
  }
  return undefined;
}

/** Someone who cannot approve, or already has, can still stop it. */
export const mayReject = (action: Action, me: Me) =>
  awaitsPerson(action.status) &&
  [...(action.awaiting_roles ?? []), ...(action.requirements?.seats.map(({ role }) => role) ?? [])].some((role) =>
    me.roles.includes(role),
  );

export function mayReleaseWithApproval(action: Action): boolean {
  const { given, needed } = approvalCount(action);
  return Boolean(action.requirements?.release) && needed - given === 1;
}

/** An auditor can read any action, but someone who is only that cannot undo one. */
export const mayUndo = (action: Action, me: Me, latestUndo?: Action) =>
  action.status === 'succeeded' &&
  action.undo !== undefined &&
  !action.undoes &&
  !(latestUndo && isUnresolved(latestUndo.status)) &&
  me.roles.some((role) => role !== AUDITOR);

export const mayCancel = (action: Action, me: Me) => action.status === 'approved' && me.roles.includes(OPERATOR);

export const mayRejectInBulk = (action: Action, me: Me) =>
  action.status === 'awaiting_review' && !needsSettling(action) && !obstacle(action, me);

/** A repeat, or a request that has changed, needs the comparison that only its own page shows. */
export const mayApproveInBulk = (action: Action, me: Me) =>
  mayRejectInBulk(action, me) &&
  action.reversibility !== 'irreversible' &&
  action.risk !== 'privileged' &&
  !action.repeats &&
  action.changed_from === undefined &&
  !action.original_payload;
