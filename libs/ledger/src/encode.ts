import { type EventHeader, LIMITS, type LogEvent, type LogFact, Problem, SCHEMA_VERSION } from '@deedgate/contracts';
import { type NewEvent, NO_STREAM } from '@deedgate/event-store';
import { randomUUID } from 'node:crypto';
import { type DataKey, seal } from './keyring';
import type { Fold, StreamKind } from './stream-kind';

export interface Circumstance {
  gateId: string;
  stream: string;
  actor: string;
  occurredAt: string;
  /** Absent once the stream's user is erased, and then no secret is kept. */
  key: DataKey | undefined;
}

export type EncodedEvent = Required<NewEvent>;

const NO_SECRET = { secret: undefined };

/** Turns facts into the lines that follow `before` in their stream, and folds them as a reader would. */
export function encode<State, F extends LogFact>(
  kind: StreamKind<State, F>,
  before: Fold<State> | undefined,
  facts: F[],
  { gateId, stream, actor, occurredAt, key }: Circumstance,
): { events: EncodedEvent[]; after: Fold<State> | undefined } {
  const events: EncodedEvent[] = [];
  let after = before;
  for (const fact of facts) {
    const id = randomUUID();
    // The fields are in the order in which they are stored.
    const stored = {
      id,
      type: fact.type,
      schema_version: SCHEMA_VERSION,
      gate_id: gateId,
      stream,
      revision: (after?.revision ?? NO_STREAM) + 1,
      occurred_at: occurredAt,
      actor,
      causation_id: before?.lastId ?? null,
      prev_hash: after?.lastHash ?? null,
      data: fact.data,
      sealed: key && fact.secret ? seal(key, id, fact.secret) : null,
    } as const;
    const state = kind.rules.evolve(after?.state, Object.assign({}, stored, fact, key ? undefined : NO_SECRET));
    const progress = events.length === facts.length - 1 ? kind.rules.progress?.(before?.state, state) : undefined;
    const body = JSON.stringify(progress ? { ...stored, data: Object.assign({}, fact.data, { progress }) } : stored);
    after = kind.folded(after, state, stored, body);
    const parsed: LogEvent = Object.assign<EventHeader, LogFact, object>(stored, fact, { secret: undefined, progress });
    events.push({ id, type: fact.type, body, parsed });
  }
  checkSize(events);
  return { events, after };
}

/** Sending it again would not help, so the caller must hear a refusal, and not that the store is in trouble. */
function checkSize(events: NewEvent[]): void {
  const bytes = events.reduce((sum, { body }) => sum + Buffer.byteLength(body), 0);
  if (bytes > LIMITS.appendBytes)
    throw new Problem(
      413,
      'too_large',
      `This would take ${bytes} bytes in the log, and ${LIMITS.appendBytes} is the most.`,
    );
}
