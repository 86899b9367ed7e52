import { type Action, isOpen, LIMITS, routes } from '@deedgate/contracts';
import { GateClient } from './gate-client';
import { pause } from './retry';

export interface RequestOptions {
  signal?: AbortSignal;
}

export interface WaitOptions extends RequestOptions {
  /** Seconds that the gate may hold its reply while the action is open, at most 55. */
  wait?: number;
}

/** A gate that is shutting down answers a wait at once. */
const SHORTEST_POLL_MS = 250;

/** What agents and reviewers can both do with an action. */
export class ActionClient extends GateClient {
  get(id: string, { wait, signal }: WaitOptions = {}): Promise<Action> {
    return this.call(routes.getAction, { id, query: { wait }, signal });
  }

  /** Waits until the action is settled, for hours if need be and through restarts of the gate. Aborting cancels nothing. */
  async settled(id: string, { signal }: RequestOptions = {}): Promise<Action> {
    for (;;) {
      const asked = Date.now();
      const query = { wait: LIMITS.waitSeconds };
      const action = await this.call(routes.getAction, { id, query, signal, retries: Infinity });
      if (!isOpen(action.status)) return action;
      await pause(Math.max(asked + SHORTEST_POLL_MS - Date.now(), 0), signal);
    }
  }

  cancel(id: string, { signal }: RequestOptions = {}): Promise<Action> {
    return this.call(routes.cancelAction, { id, signal });
  }
}
