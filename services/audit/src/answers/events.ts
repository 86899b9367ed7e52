import { type AuditEvent, JsonObject, parseStoredLine } from '@deedgate/contracts';
import type { EventStore, LogEntry, Position, StoredEvent } from '@deedgate/event-store';
import { type Keyring, unseal } from '@deedgate/ledger';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A page ends with the read that reaches either bound. */
const PAGE = { entries: 200, characters: 1024 * 1024 };
/** The store reads by count, and one event can take 1 MB. */
const ENTRIES_IN_A_READ = 20;

/** An event as stored, with its sealed content opened. */
export async function openEvent(keys: Keyring, { body }: StoredEvent): Promise<AuditEvent> {
  const { sealed, id, type, ...rest } = parseStoredLine(body);
  const event = { id, type, ...rest };
  if (!sealed) return event;
  const key = await keys.thatSealed(sealed);
  return key ? { ...event, secret: JsonObject.parse(unseal(key, id, sealed)) } : { ...event, erased: true };
}

/** The log from its start up to a position, a page at a time, leaving turns for the gate's own work. */
export async function* logUpTo(store: EventStore, last: Position | undefined): AsyncGenerator<LogEntry[]> {
  if (last === undefined) return;
  let page: LogEntry[] = [];
  let characters = 0;
  for (let after: Position | undefined; after === undefined || after < last;) {
    const entries = await store.readLog(after, ENTRIES_IN_A_READ);
    if (entries.length === 0) break;
    after = entries.at(-1)?.position;
    page.push(...entries.filter(({ position }) => position <= last));
    for (const { body } of entries) characters += body.length;
    if (page.length < PAGE.entries && characters < PAGE.characters) continue;
    yield page;
    [page, characters] = [[], 0];
    await nextTurn();
  }
  if (page.length > 0) yield page;
}
