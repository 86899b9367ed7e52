import { type Action, type ControlView, type JsonObject, type Resolution, routes } from '@deedgate/contracts';
import { ActionClient, type RequestOptions, type WaitOptions } from './action-client';
import { type BodyOf, everyItem, type QueryOf } from './gate-client';

/** The action as the reviewer saw it. If it has changed since, the gate refuses the decision. */
export type Seen = Pick<Action, 'id' | 'digest'>;

export interface VoteOptions extends WaitOptions {
  comment?: string;
}

export function digestOf({ id, digest }: Seen): string {
  if (digest === null) throw new TypeError(`${id} has no digest, so there is nothing to decide`);
  return digest;
}

/** For people and reviewer services. A decision whose reply is lost is not sent again: read the action to see. */
export class ReviewerClient extends ActionClient {
  /** The actions that wait for one of the caller's roles, oldest first. */
  queue(filter: Omit<QueryOf<typeof routes.listReviews>, 'cursor'> = {}, { signal }: RequestOptions = {}) {
    return everyItem<Action>((cursor) => this.call(routes.listReviews, { query: { ...filter, cursor }, signal }));
  }

  approve(seen: Seen, { comment, release, wait, signal }: VoteOptions & { release?: boolean } = {}): Promise<Action> {
    const body = { decision: 'approved', digest: digestOf(seen), comment, release } as const;
    return this.call(routes.decide, { id: seen.id, body, query: { wait }, signal });
  }

  reject(seen: Seen, { comment, wait, signal }: VoteOptions = {}): Promise<Action> {
    const body = { decision: 'rejected', digest: digestOf(seen), comment } as const;
    return this.call(routes.decide, { id: seen.id, body, query: { wait }, signal });
  }

  release(seen: Seen, { wait, signal }: WaitOptions = {}): Promise<Action> {
    return this.call(routes.release, { id: seen.id, body: { digest: digestOf(seen) }, query: { wait }, signal });
  }

  edit(seen: Seen, payload: JsonObject, { wait, signal }: WaitOptions = {}): Promise<Action> {
    return this.call(routes.edit, { id: seen.id, body: { digest: digestOf(seen), payload }, query: { wait }, signal });
  }

  resolve(id: string, resolution: Resolution, { wait, signal }: WaitOptions = {}): Promise<Action> {
    return this.call(routes.resolve, { id, body: resolution, query: { wait }, signal });
  }

  /** Gives the undo action. Its id is derived from the effect's, so asking twice undoes once. */
  undo(id: string, { wait, signal }: WaitOptions = {}): Promise<Action> {
    return this.call(routes.undoAction, { id, query: { wait }, signal, resend: true });
  }

  halt(scope: BodyOf<typeof routes.halt>, { signal }: RequestOptions = {}): Promise<ControlView> {
    return this.call(routes.halt, { body: scope, signal, resend: true });
  }

  resume(scope: BodyOf<typeof routes.resume> = {}, { signal }: RequestOptions = {}): Promise<ControlView> {
    return this.call(routes.resume, { body: scope, signal });
  }
}
