import {
  type ActionFact,
  actionIdOf,
  type Recorded,
  type Requirements,
  type Status,
  type Terms,
} from '@deedgate/contracts';
import { type ActionState, type FactOf, isManualTask, termsOf } from './action-state';
import { hasQuorum } from './seats';

type Change = Partial<ActionState>;

/** Every field is present from the start, so that all states have one shape and are quick to copy. */
function requested(event: Recorded<FactOf<'action.requested'>>): ActionState {
  return {
    id: actionIdOf(event.stream),
    revision: event.revision,
    status: 'received',
    request: event.data,
    content: event.secret,
    originalPayload: undefined,
    requestedAt: event.occurred_at,
    updatedAt: event.occurred_at,
    round: 1,
    unassessed: true,
    look: undefined,
    observed: undefined,
    assessment: undefined,
    assessed: undefined,
    reviews: [],
    counted: [],
    refusedReviewers: [],
    release: undefined,
    effectRequest: undefined,
    held: undefined,
    attempt: undefined,
    uncertain: false,
    deferred: undefined,
    lookups: 0,
    effect: undefined,
    report: undefined,
    previewed: false,
    expired: false,
    linked: false,
    changedFrom: undefined,
    earlierSeats: undefined,
    remindedAt: undefined,
    escalatedTo: undefined,
    read: undefined,
    call: undefined,
    cancellation: undefined,
    undoneBy: undefined,
  };
}

const BACK_TO_POLICY: Change = { unassessed: true, effectRequest: undefined, deferred: undefined };

const newRound = (state: ActionState): Change => ({
  ...BACK_TO_POLICY,
  round: state.round + 1,
  assessment: undefined,
  assessed: undefined,
  earlierSeats: termsOf(state)?.requirements.seats ?? state.earlierSeats,
  counted: [],
  release: undefined,
  remindedAt: undefined,
  escalatedTo: undefined,
});

const describe = ({ seats, release, own_user }: Requirements) =>
  JSON.stringify([seats.map((seat) => [seat.role, seat.quorum, seat.people_only]), release, own_user]);

/** Whether votes given on the one stand on the other. */
export const sameTerms = (a: Terms | undefined, b: Terms | undefined) =>
  a !== undefined && a.digest === b?.digest && describe(a.requirements) === describe(b.requirements);

function assessed(state: ActionState, { data, secret }: FactOf<'action.assessed'>): Change {
  const votesStand = sameTerms(termsOf(state), data.terms);
  return {
    unassessed: false,
    assessment: data,
    assessed: secret,
    effectRequest: undefined,
    // What policy approved by itself, it approves afresh under the rules now in force.
    counted: votesStand
      ? state.counted.filter(({ reviewer_kind: kind }) => kind === 'person' || kind === 'service')
      : [],
    release: votesStand ? state.release : undefined,
    // Those who had it in their queue may still see how it ended.
    earlierSeats: (data.denial && termsOf(state)?.requirements.seats) ?? state.earlierSeats,
  };
}

function deferred(state: ActionState, { data, secret }: FactOf<'effect.deferred'>): Change {
  return {
    attempt: state.attempt && { ...state.attempt, open: false },
    uncertain: state.uncertain || data.cause !== 'not_sent',
    deferred: data.next,
    lookups: state.attempt?.open ? 0 : state.lookups + 1,
    report: secret ?? state.report,
  };
}

function changeBy(state: ActionState, event: ActionFact, at: string): Change {
  switch (event.type) {
    case 'action.requested':
    case 'turn.evicted':
      return {};
    case 'observation.requested':
      return { ...BACK_TO_POLICY, look: event.secret?.look, observed: undefined };
    case 'resource.observed':
      return { observed: Object.assign({}, event.data, event.secret) };
    case 'resource.changed':
      return {
        ...newRound(state),
        observed: { ok: true, ...event.secret },
        changedFrom: state.observed?.observation?.watched,
      };
    case 'action.edited':
      return {
        ...newRound(state),
        content: state.content && { ...state.content, ...event.secret },
        originalPayload: state.originalPayload ?? state.content?.payload,
        look: undefined,
        observed: undefined,
        changedFrom: undefined,
      };
    case 'assessment.requested':
      return BACK_TO_POLICY;
    case 'action.assessed':
      return assessed(state, event);
    case 'review.recorded': {
      const review = event.secret ? Object.assign({}, event.data, event.secret) : event.data;
      return { reviews: [...state.reviews, review], counted: [...state.counted, review] };
    }
    case 'review.refused':
      return { refusedReviewers: [...state.refusedReviewers, event.data.reviewer_id] };
    case 'review.reminded':
      return { remindedAt: at };
    case 'review.escalated':
      return { escalatedTo: event.data.role };
    case 'action.released':
      return { release: event.data };
    case 'effect.requested':
      return { effectRequest: event.data };
    case 'effect.held':
      return { held: event.data };
    case 'effect.started': {
      const { attempt: number, deadline } = event.data;
      const firstAt = state.attempt?.firstAt ?? at;
      return { attempt: { number, firstAt, deadline, open: true }, deferred: undefined };
    }
    case 'effect.deferred':
      return deferred(state, event);
    case 'effect.recorded':
      return {
        effect: event.data,
        report: event.secret,
        attempt: state.attempt && { ...state.attempt, open: false },
        deferred: undefined,
      };
    case 'read.completed':
      return {
        read: event.data,
        report: event.secret,
        unassessed: state.assessment?.checks_result === true && event.secret?.result !== undefined,
      };
    case 'call.previewed':
      return { previewed: true, call: event.secret?.call };
    case 'action.cancelled':
      return { cancellation: event.data };
    case 'action.expired':
      return { expired: true };
    case 'action.undone':
      return { undoneBy: event.data.by };
    case 'undo.linked':
      return { linked: true };
  }
}

function statusOf(state: ActionState): Status {
  const { request, effect } = state;
  if (state.undoneBy) return 'undone';
  // An undo is not over until the effect that it undid says so.
  if (effect) return effect.result === 'succeeded' && request.undoes && !state.linked ? 'executing' : effect.result;
  if (state.attempt?.open || state.uncertain) return 'executing';
  if (state.cancellation) return 'cancelled';
  if (state.expired) return 'expired';
  if (state.unassessed) return 'received';
  if (state.assessment?.denial) return 'denied';
  if (request.dry_run) return state.previewed || request.kind === 'support' ? 'previewed' : 'received';
  if (request.kind === 'support') return 'recorded';
  if (request.kind === 'read') return !state.read ? 'approved' : state.read.ok ? 'succeeded' : 'failed';
  if (state.counted.some(({ decision }) => decision === 'rejected')) return 'rejected';
  if (state.effectRequest) return 'approved';
  return !isManualTask(state) && termsOf(state)?.requirements.release && hasQuorum(state)
    ? 'awaiting_release'
    : 'awaiting_review';
}

/** The state after a fact that has not been stored yet. */
export function foresee(state: ActionState, facts: ActionFact[]): ActionState {
  return facts.reduce((next, fact) => apply(next, fact, state.updatedAt), state);
}

export function evolve(state: ActionState | undefined, event: Recorded<ActionFact>): ActionState {
  if (state) return apply(state, event, event.occurred_at);
  if (event.type === 'action.requested') return requested(event);
  throw new Error(`${event.stream} starts with ${event.type}, not with a request`);
}

function apply(state: ActionState, fact: ActionFact, at: string): ActionState {
  const next = Object.assign({ ...state }, changeBy(state, fact, at));
  // Whatever else happens to an action, the hold on it is looked at afresh.
  if (fact.type !== 'effect.held') next.held = undefined;
  next.revision++;
  next.updatedAt = at;
  next.status = statusOf(next);
  return next;
}
