import type { Json, JsonObject } from '@deedgate/contracts';

export interface Call {
  /** The action's id. */
  requestId: string;
  /** The same on every attempt at an effect. Each read gets its own. */
  key: string;
  /** The tool's `operation`, or else its name. */
  operation: string;
  payload: JsonObject;
  userId: string;
  /** The tool's input schema in the rulebook. */
  input: JsonObject;
  /** How much of the reply can be stored, if more than `LIMITS.resultBytes`. */
  roomBytes?: number;
}

/** What the provider said. No part of it holds a credential, and together they fit in the call's room. */
export interface Reply {
  result?: Json;
  /** The reply in the provider's own format, where `result` loses some of it. */
  raw?: Json;
}

export type Outcome =
  /** The provider accepted the call. The tool's `failed_when` may still say that nothing happened. */
  | ({ kind: 'done' } & Reply)
  /** The provider has it and is still working: `follow` tells how it ends. */
  | ({ kind: 'pending' } & Reply)
  /** It definitely did not happen, and sending it again would not help. */
  | ({ kind: 'refused'; error: string } & Reply)
  /** It definitely did not arrive or was not acted on, and may be sent again. */
  | { kind: 'not_sent'; error: string; retryAfterMs?: number }
  /** It may have happened. `answered` marks a tool's own error result, which `failed_when` may judge. */
  | ({ kind: 'ambiguous'; error: string; answered?: boolean } & Reply);

export interface Connector {
  /** For how long the receiver removes duplicates by `key`: 0 if it does not. */
  readonly keyLifetimeMs: number;

  /** Makes one attempt, never retries and never rejects. It returns by `timeoutMs`. */
  call(call: Call, timeoutMs: number): Promise<Outcome>;

  /** Asks how a `pending` call stands. `refused` means that it ended in failure. */
  follow?(call: Call, pending: Json, timeoutMs: number): Promise<Outcome>;

  /** The exact call that would be made, with secrets masked. */
  describe(call: Call): Json;

  close(): Promise<void>;
}
