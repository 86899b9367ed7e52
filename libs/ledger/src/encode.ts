import {
  type EventHeader,
  type Fact,
  LIMITS,
  type LogEvent,
  type LogFact,
  Problem,
  SCHEMA_VERSION,
} from '@deedgate/contracts';
import { type NewEvent, NO_STREAM } from '@deedgate/event-store';
import { randomUUID } from 'node:crypto';
import { type DataKey, seal } from './keyring';
import type { Fold, StreamKind } from './stream-kind';

interface Authorship {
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
  { gateId, stream, actor, occurredAt, key }: Authorship,
): { events: EncodedEvent[]; after: Fold<State> | undefined } {
  const events: EncodedEvent[] = [];
  let after = before;
  for (const fact of facts) {
    const id = randomUUID();
    const header: EventHeader & Partial<Fact> & Pick<LogEvent, 'progress'> = {
      id,
      schema_version: SCHEMA_VERSION,
      gate_id: gateId,
      stream,
      revision: (after?.revision ?? NO_STREAM) + 1,
      occurred_at: occurredAt,
      actor,
      causation_id: before?.lastId ?? null,
      prev_hash: after?.lastHash ?? null,
      sealed: key && fact.secret ? seal(key, id, fact.secret) : null,
      // Every field is present from the start, so that all events have one shape.
      type: undefined,
      data: undefined,
      secret: undefined,
      progress: undefined,
    };
    const event = Object.assign(header, fact, key ? undefined : NO_SECRET);
    const state = kind.rules.evolve(after?.state, event);
    if (events.length === facts.length - 1) event.progress = kind.rules.progress?.(before?.state, state);
    const body = lineOf(event);
    after = kind.folded(after, state, event, body);
    events.push({ id, type: fact.type, body, parsed: event.secret ? { ...event, secret: undefined } : event });
  }
  checkSize(events);
  return { events, after };
}

const quoted = (text: string | null) => (text === null ? 'null' : `"${text}"`);

/** Ids, hashes, times and base64 hold nothing to escape, and to search them for it would double the cost. */
function lineOf(event: LogEvent): string {
  const { id, type, schema_version, gate_id, revision, occurred_at, causation_id, prev_hash, sealed, progress } = event;
  const data = progress ? Object.assign({}, event.data, { progress }) : event.data;
  const box =
    sealed &&
    `{"subject":${JSON.stringify(sealed.subject)},"key_id":"${sealed.key_id}","ciphertext":"${sealed.ciphertext}"}`;
  return (
    `{"id":"${id}","type":"${type}","schema_version":${schema_version},"gate_id":"${gate_id}",` +
    `"stream":${JSON.stringify(event.stream)},"revision":${revision},"occurred_at":"${occurred_at}",` +
    `"actor":${JSON.stringify(event.actor)},"causation_id":${quoted(causation_id)},"prev_hash":${quoted(prev_hash)},` +
    `"data":${JSON.stringify(data)},"sealed":${box}}`
  );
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
