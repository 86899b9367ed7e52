import { type Action, isOpen, type JsonObject } from '@deedgate/contracts';
import { stringify } from 'safe-stable-stringify';

/** The `input_refs` entry that ties an action to a framework's tool call. */
export const callRef = (callId: string) => `tool_call:${callId}`;

/** With the arguments in it, a call that comes back changed is not taken for the earlier one. */
export const callKey = (ref: string, tool: string, payload: JsonObject) => stringify([ref, tool, payload]) ?? '';

/** A reviewer is shown each piece of evidence in full, so a long run cites its latest. */
const MOST_EVIDENCE = 50;

/** What a run knows of its actions. The gate's log holds all of it, so another process can learn it again. */
export class RunMemory {
  readonly #evidence = new Set<string>();
  readonly #open = new Set<string>();
  readonly #calls = new Map<string, string>();

  learn(action: Action): Action {
    const { id, kind, status } = action;
    if (kind !== 'effect' && (status === 'succeeded' || status === 'recorded')) this.#evidence.add(id);
    if (isOpen(status)) this.#open.add(id);
    else this.#open.delete(id);
    return action;
  }

  /** For an action that an earlier process asked for. */
  recall(action: Action): void {
    const { id, action_type, input_refs, payload, original_payload } = this.learn(action);
    for (const ref of input_refs) this.#calls.set(callKey(ref, action_type, original_payload ?? payload), id);
  }

  tie(key: string, id: string): void {
    this.#calls.set(key, id);
  }

  actionOf(key: string): string | undefined {
    return this.#calls.get(key);
  }

  get evidence(): string[] {
    return [...this.#evidence].slice(-MOST_EVIDENCE);
  }

  get open(): string[] {
    return [...this.#open];
  }
}
