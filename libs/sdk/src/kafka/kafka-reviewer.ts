import { type Action, ACTION_ID, ActionNotice, type JsonObject, routes, type Vote } from '@deedgate/contracts';
import { ActionClient } from '../action-client';
import { GateError } from '../gate-error';
import { digestOf, type Seen } from '../reviewer-client';
import { type KafkaOptions, Link, type SendOptions } from './link';

export type Verdict = Pick<Vote, 'decision' | 'comment'>;

/** Gives nothing to leave the action to others. */
type Judge = (action: Action) => Verdict | undefined | Promise<Verdict | undefined>;

/** Passes over a refusal with one of these statuses, which only says that there is nothing to do. */
const unless =
  (...statuses: number[]) =>
  (error: unknown) => {
    if (!(error instanceof GateError && statuses.includes(error.status))) throw error;
    return undefined;
  };

/** A reviewer service: it consumes the review queue, and votes in its roles. It never counts as a person. */
export class KafkaReviewer extends ActionClient {
  readonly #link: Link;

  constructor(options: KafkaOptions) {
    const link = new Link(options);
    super(link.overHttp);
    this.#link = link;
  }

  async vote(seen: Seen, verdict: Verdict, options: SendOptions = {}): Promise<Action> {
    const vote: Vote = { action_id: seen.id, digest: digestOf(seen), ...verdict };
    return this.#link.send('reviews.submitted', seen.id, vote, options);
  }

  /**
   * From now until `close`, has `judge` decide each action that waits for this service, also those that came while it
   * was away. Replicas share the work. If `judge` throws, `onError` hears of it and the action stays in the queue.
   */
  async review(judge: Judge): Promise<void> {
    const { id, roles } = await this.call(routes.getMe);
    const onData = async (data: JsonObject) => {
      const action = await this.#waitingAction(data, roles);
      const hasVoted = action?.reviews.some(
        ({ review_id, reviewer_id }) => reviewer_id === id && action.counted_reviews?.includes(review_id),
      );
      if (!action || hasVoted) return;
      const verdict = await Promise.resolve(action).then(judge).catch(this.#link.onError);
      if (verdict) await this.vote(action, verdict).catch(unless(403, 409)).catch(this.#dropIfMalformed);
    };
    this.#link.subscribe({ topic: 'reviews.requested', group: `reviewers.${id}`, durable: true, onData });
  }

  close(): Promise<void> {
    return this.#link.close();
  }

  /** Sending it again would fail again, and hold up the queue. */
  readonly #dropIfMalformed = (error: unknown) => {
    unless(400, 413)(error);
    this.#link.onError(error);
  };

  /** The record is only a hint. What counts is the action as the gate shows it now. */
  async #waitingAction(data: JsonObject, held: string[]): Promise<Action | undefined> {
    const concernsUs = (roles: string[] = []) => roles.some((role) => held.includes(role));
    const notice = ActionNotice.safeParse(data).data;
    if (!notice || !ACTION_ID.test(notice.action_id) || !concernsUs(notice.roles)) return undefined;
    const action = await this.get(notice.action_id, { signal: this.#link.signal }).catch(unless(403, 404));
    return action?.status === 'awaiting_review' && concernsUs(action.awaiting_roles) ? action : undefined;
  }
}
