import { type AuditEvent, EventHeader, JsonObject } from '@deedgate/contracts';
import type { EventStore, LogEntry, Position, StoredEvent } from '@deedgate/event-store';
import { type Keyring, unseal } from '@deedgate/ledger';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';

const PAGE = 200;
const Stored = EventHeader.extend({ type: z.string(), data: JsonObject });

/** An event as stored, with its sealed content opened. */
export async function openEvent(keys: Keyring, { body }: StoredEvent): Promise<AuditEvent> {
  const { sealed, id, type, ...rest } = Stored.parse(JSON.parse(body));
  const event = { id, type, ...rest };
  if (!sealed) return event;
  const key = await keys.thatSealed(sealed);
  return key ? { ...event, secret: JsonObject.parse(unseal(key, id, sealed)) } : { ...event, erased: true };
}

/** The log from its start up to a position, a page at a time, leaving turns for the gate's own work. */
export async function* logUpTo(store: EventStore, last: Position | undefined): AsyncGenerator<LogEntry[]> {
  if (last === undefined) return;
  for (let after: Position | undefined; after === undefined || after < last; await nextTurn()) {
    const entries = await store.readLog(after, PAGE);
    if (entries.length === 0) return;
    yield entries.filter(({ position }) => position <= last);
    after = entries.at(-1)?.position;
  }
}
