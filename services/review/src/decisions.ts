import {
  type ActionFact,
  answersTo,
  awaitsPerson,
  type Decision,
  type Edit,
  LIMITS,
  type Person,
  Problem,
  type Resolution,
  type Reviewer,
} from '@deedgate/contracts';
import {
  type ActionState,
  effectFact,
  escalationDue,
  foresee,
  hasExpired,
  isManualTask,
  nextReminderAt,
  openRoles,
  requiredRoles,
  reviewerRoles,
  reviewFact,
  stewardRole,
  termsOf,
  withEffectRequest,
} from '@deedgate/domain';

/** The facts to append, and the refusal to give the caller once they are. */
export interface Ruling {
  facts: ActionFact[];
  refusal?: Problem;
}

const refuse = (status: Problem['status'], code: string, message: string): Ruling => ({
  facts: [],
  refusal: new Problem(status, code, message),
});

/** Someone who may not decide has tried to. It is recorded once for each of them. */
function turnAway(state: ActionState, reviewer: Reviewer, code: string, message: string): Ruling {
  const isNews = awaitsPerson(state.status) && !state.refusedReviewers.includes(reviewer.id);
  const facts: ActionFact[] = isNews ? [{ type: 'review.refused', data: { reviewer_id: reviewer.id, code } }] : [];
  return { facts, refusal: new Problem(403, code, message) };
}

const isOwn = (state: ActionState, reviewer: Reviewer) =>
  reviewer.kind === 'person' && answersTo(reviewer, state.content?.user_id) && !termsOf(state)?.requirements.own_user;

const heldRoles = (roles: string[], reviewer: Reviewer) => roles.filter((role) => reviewer.roles.includes(role));

/** What stands in the way of any decision. `advancing` is for one that takes the action towards running. */
function obstacle(
  state: ActionState,
  reviewer: Reviewer,
  digest: string,
  advancing: boolean,
  now: number,
): Ruling | undefined {
  const waiting = awaitsPerson(state.status);
  if (heldRoles(waiting ? requiredRoles(state) : reviewerRoles(state), reviewer).length === 0) {
    return turnAway(state, reviewer, 'wrong_role', 'You hold none of the roles that this action needs.');
  }
  if (advancing && isOwn(state, reviewer))
    return turnAway(state, reviewer, 'own_action', 'This action is on your own behalf, so someone else must decide.');
  if (!waiting && state.status !== 'received')
    return refuse(409, 'already_decided', `This action is already ${state.status}.`);
  if (!waiting || digest !== termsOf(state)?.digest)
    return refuse(409, 'stale_digest', 'The action has changed since you saw it. Look at it again.');
  if (hasExpired(state, now))
    return {
      ...refuse(409, 'already_decided', 'This action has expired.'),
      facts: [{ type: 'action.expired', data: {} }],
    };
  return undefined;
}

const releaseBy = (reviewer: Reviewer, digest: string): ActionFact => ({
  type: 'action.released',
  data: { by: reviewer.id, digest },
});

export function decide(
  state: ActionState,
  reviewer: Reviewer,
  { decision, digest, comment, release }: Decision,
  now: number,
): Ruling {
  const approving = decision === 'approved';
  const blocked = obstacle(state, reviewer, digest, approving, now);
  if (blocked) return blocked;
  if (approving && isManualTask(state))
    return refuse(409, 'manual_task', 'This undo is a task: carry it out, and then resolve it.');
  if (approving && state.status === 'awaiting_release')
    return refuse(409, 'already_decided', 'This action is approved, and waits to be released.');
  if (approving && state.counted.some(({ reviewer_id }) => reviewer_id === reviewer.id)) {
    return refuse(409, 'already_decided', 'You have already approved this action. It waits for someone else.');
  }

  const roles = heldRoles(requiredRoles(state), reviewer);
  const [role = ''] = [...heldRoles(openRoles(state), reviewer), ...roles];
  const vote = {
    reviewer_id: reviewer.id,
    reviewer_kind: reviewer.kind,
    reviewer_role: role,
    reviewer_roles: roles,
    decision,
    comment,
  };
  const facts: ActionFact[] = [reviewFact(state, vote, now)];
  if (release && reviewer.kind === 'person' && foresee(state, facts).status === 'awaiting_release')
    facts.push(releaseBy(reviewer, digest));
  return { facts: withEffectRequest(state, facts) };
}

export function release(state: ActionState, person: Person, digest: string, now: number): Ruling {
  const blocked = obstacle(state, person, digest, true, now);
  if (blocked) return blocked;
  if (state.status !== 'awaiting_release')
    return refuse(409, 'not_approved', 'This action must be approved before it is released.');
  return { facts: withEffectRequest(state, [releaseBy(person, digest)]) };
}

export function edit(state: ActionState, person: Person, { digest, payload }: Edit, now: number): Ruling {
  const blocked = obstacle(state, person, digest, true, now);
  if (blocked) return blocked;
  if (state.request.undoes) return refuse(409, 'not_editable', 'An undo runs as it was shown with its effect.');
  if (state.round >= LIMITS.rounds)
    return refuse(409, 'too_many_rounds', `An action has at most ${LIMITS.rounds} rounds.`);
  return { facts: [{ type: 'action.edited', data: { by: person.id }, secret: { payload } }] };
}

export function resolve(state: ActionState, person: Person, { result, comment }: Resolution, now: number): Ruling {
  if (!stewardRole(state, person))
    return refuse(403, 'wrong_role', "Only the action's reviewers and operators may resolve it.");
  if (isOwn(state, person))
    return refuse(403, 'own_action', 'This action is on your own behalf, so someone else must resolve it.');
  const isOpenTask = isManualTask(state) && state.status === 'awaiting_review';
  if (state.status !== 'unknown' && !isOpenTask)
    return refuse(409, 'already_decided', `This action is ${state.status}, not unknown.`);
  const deadline = state.attempt?.deadline;
  if (result === 'failed' && deadline && now <= Date.parse(deadline)) {
    return refuse(
      409,
      'before_deadline',
      `The effect may still be on its way. It can be called failed after ${deadline}.`,
    );
  }
  return { facts: [effectFact(state, result, now, { comment }, `person:${person.id}`)] };
}

/** Time never approves: it expires, escalates and reminds. */
export function onTimer(state: ActionState, now: number): ActionFact[] {
  if (!awaitsPerson(state.status)) return [];
  if (!state.content) return [{ type: 'action.cancelled', data: { cause: 'erasure' } }];
  if (hasExpired(state, now)) return [{ type: 'action.expired', data: {} }];
  const escalation = escalationDue(state);
  if (escalation && Date.parse(escalation.at) <= now)
    return [{ type: 'review.escalated', data: { role: escalation.role } }];
  const reminder = nextReminderAt(state);
  return reminder && Date.parse(reminder) <= now ? [{ type: 'review.reminded', data: {} }] : [];
}
