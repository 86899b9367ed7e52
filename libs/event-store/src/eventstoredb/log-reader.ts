import type { AllStreamResolvedEvent, Direction, ReadPosition } from '@eventstore/db-client';
import type { EventStore, LogEntry } from '../port';
import { messageOf, type Connection } from './connection';
import { isPosition, toLogEntries, toServerPosition } from './convert';

const PAGE = { smallest: 8, largest: 512 };

/** Reads of $all. The client cannot filter them, so pages grow while they hold other events than the log's. */
export function logReader(connection: Connection): Pick<EventStore, 'readLog' | 'entryAt' | 'head'> {
  const readAll = (direction: Direction, fromPosition: ReadPosition, maxCount: number) =>
    connection.collect<AllStreamResolvedEvent>(
      connection.client.readAll({ ...connection.options, direction, fromPosition, maxCount }),
    );

  async function* pages(direction: Direction, from: ReadPosition, wanted: number): AsyncGenerator<LogEntry[]> {
    for (let size = Math.max(wanted, PAGE.smallest); ; size *= 4) {
      size = Math.min(size, PAGE.largest);
      const records = await connection.persist('read the log', () => readAll(direction, from, size));
      yield toLogEntries(records);
      const last = records.at(-1)?.event;
      if (!last || records.length < size) return;
      from = last.position;
    }
  }

  return {
    async readLog(after, limit) {
      const entries: LogEntry[] = [];
      for await (const page of pages('forwards', toServerPosition(after), limit + 1)) {
        // A forward read starts at its position, not after it.
        const seen = entries.at(-1)?.position ?? after ?? '';
        entries.push(...page.filter(({ position }) => position > seen));
        if (entries.length >= limit) break;
      }
      return entries.slice(0, limit);
    },

    async entryAt(position) {
      if (!isPosition(position)) return undefined;
      const records = await connection.persist('read the log', () =>
        readAll('forwards', toServerPosition(position), 1).catch((error: unknown) => {
          // A position from before a restore can point into the middle of a record.
          if (/invalid ?position/i.test(messageOf(error))) return [];
          throw error;
        }),
      );
      return toLogEntries(records).find((entry) => entry.position === position);
    },

    async head() {
      for await (const [last] of pages('backwards', 'end', 1)) if (last) return last.position;
      return undefined;
    },
  };
}
