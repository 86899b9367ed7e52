import type {
  ActionFact,
  Assessment,
  AssessmentContent,
  EffectRequest,
  Json,
  JsonObject,
  Look,
  Observation,
  Report,
  RequestContent,
  RequestData,
  ReviewRecord,
  Seats,
  Status,
} from '@deedgate/contracts';

export type FactOf<T extends ActionFact['type']> = Extract<ActionFact, { type: T }>;

/** All that an action's events add up to. What comes from `sealed` is absent once the user is erased. */
export interface ActionState {
  id: string;
  revision: number;
  status: Status;
  request: RequestData;
  /** With the payload of the current round. */
  content?: RequestContent;
  originalPayload?: JsonObject;
  requestedAt: string;
  updatedAt: string;

  round: number;
  /** Whether policy has yet to judge the action as it now stands. */
  unassessed: boolean;
  /** The read that policy asked for in this round. It is outstanding while `observed` is absent. */
  look?: Look;
  observed?: { ok: boolean; observation?: Observation; error?: string };
  changedFrom?: Json;
  assessment?: Assessment;
  assessed?: AssessmentContent;
  /** Who had to agree in the round before. A new round never ends up with nobody where there was somebody. */
  earlierSeats?: Seats[];

  reviews: ReviewRecord[];
  /** The reviews given on the current digest and requirements. */
  counted: ReviewRecord[];
  refusedReviewers: string[];
  remindedAt?: string;
  escalatedTo?: string;
  release?: { by: string; digest: string };
  effectRequest?: EffectRequest;

  held?: { by: string; until?: string };
  /** The last attempt. It is the claim on the effect while `open`. */
  attempt?: { number: number; firstAt: string; deadline: string; open: boolean };
  /** Whether some attempt may have had its effect. */
  uncertain: boolean;
  deferred?: FactOf<'effect.deferred'>['data']['next'];
  /** Lookups made since the last attempt. */
  lookups: number;
  effect?: FactOf<'effect.recorded'>['data'];
  read?: FactOf<'read.completed'>['data'];
  report?: Report & { after?: Json; comment?: string };
  call?: Json;
  previewed: boolean;

  cancellation?: FactOf<'action.cancelled'>['data'];
  expired: boolean;
  undoneBy?: string;
  /** For an undo: whether the effect that it undid has been marked. */
  linked: boolean;
}

export const termsOf = (state: ActionState) => state.assessment?.terms;

/** Whether citing this action as evidence carries text that outsiders wrote. */
export const isTaintedEvidence = ({ read, assessment }: ActionState) =>
  read ? read.untrusted : assessment?.circumstances.tainted === true;

/** An undo that is a task for a person, with nothing for the gate to send. */
export const isManualTask = (state: ActionState) => state.request.undoes?.manual === true;

/** Whether the effect has certainly not been sent, and may still be. */
export const canStillBeStopped = ({ status }: ActionState) =>
  status === 'received' || status === 'awaiting_review' || status === 'awaiting_release' || status === 'approved';

export function hasExpired(state: ActionState, now: number): boolean {
  const expiresAt = termsOf(state)?.expires_at;
  return state.expired || (expiresAt !== undefined && Date.parse(expiresAt) <= now);
}
