import { z } from 'zod';
import { Timestamp } from './vocabulary';

export const SCHEMA_VERSION = 1;

/** AES-256-GCM under one of the subject's keys. The event's id is the nonce. */
export const Sealed = z.object({ subject: z.string(), key_id: z.string(), ciphertext: z.string() });
export type Sealed = z.infer<typeof Sealed>;

/** A stored event is these fields plus `type` and `data`, as one line of JSON. */
export const EventHeader = z.object({
  id: z.string(),
  schema_version: z.literal(SCHEMA_VERSION),
  gate_id: z.string(),
  stream: z.string(),
  revision: z.number(),
  occurred_at: Timestamp,
  actor: z.string(),
  causation_id: z.string().nullable(),
  /** The hash of the stream's previous event, as stored. */
  prev_hash: z.string().nullable(),
  sealed: Sealed.nullable(),
});
export type EventHeader = z.infer<typeof EventHeader>;

/** What a decider says happened. `secret` is stored as `sealed`, and is absent on reading once its key is erased. */
export interface Fact {
  type: string;
  data: object;
  secret?: object;
}

export type Recorded<F extends Fact> = EventHeader & F;

export const fact = <T extends string, D extends z.ZodRawShape, S extends z.ZodRawShape = Record<never, never>>(
  type: T,
  data: z.ZodObject<D>,
  secret: z.ZodObject<S>,
) => z.object({ type: z.literal(type), data, secret: secret.optional() });

export const NOTHING = z.object({});

export const CONTROL_STREAM = 'control';
export const KEY_STREAM_PREFIX = 'key-';
/** The streams that make up the log. Key streams are outside it. */
export const LOG_STREAM_PREFIXES = [
  'action-',
  'run-',
  'limit-',
  'resource-',
  'submission-',
  'notice-',
  'session-',
  'label-',
  CONTROL_STREAM,
];
