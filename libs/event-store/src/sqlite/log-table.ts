import { KEY_STREAM_PREFIX } from '@deedgate/contracts';
import type { Database } from 'better-sqlite3';
import type { LogEntry, Position } from '../port';
import { BATCH } from '../streams';

type Row = [position: number, stream: string, revision: number, id: string, type: string, body: string];

const IN_LOG = `FROM events WHERE stream NOT GLOB '${KEY_STREAM_PREFIX}*'`;
const LOG = `SELECT position, stream, revision, id, type, body ${IN_LOG}`;
const AFTER = 'AND position > ? ORDER BY position LIMIT ?';

export const toPosition = (row: number): Position => String(row).padStart(16, '0');

const isPosition = (position: Position): boolean => /^\d{16}$/.test(position);

export function toRowNumber(position: Position | undefined): number {
  if (position === undefined) return 0;
  if (!isPosition(position)) throw new Error(`"${position}" is not a position in a SQLite event store`);
  return Number(position);
}

const toEntry = ([row, stream, revision, id, type, body]: Row): LogEntry => ({
  id,
  type,
  body,
  parsed: undefined,
  stream,
  revision,
  position: toPosition(row),
});

/** Reads the events in the order in which they were committed. */
export function logTable(db: Database) {
  const selectAfter = db.prepare<[number, number], Row>(`${LOG} ${AFTER}`).raw();
  const sizeAfter = db
    .prepare<[number, number], number>(`SELECT total(size) FROM (SELECT octet_length(body) AS size ${IN_LOG} ${AFTER})`)
    .pluck();
  const selectAt = db.prepare<[number], Row>(`${LOG} AND position = ?`).raw();
  const selectLast = db.prepare<[], Row>(`${LOG} ORDER BY position DESC LIMIT 1`).raw();
  const selectEnd = db.prepare<[], number | null>('SELECT max(position) FROM events').pluck();

  const after = (row: number, limit: number) => selectAfter.all(row, Math.max(limit, 0)).map(toEntry);

  return {
    after,
    batchAfter(row: number): LogEntry[] {
      let limit = BATCH.entries;
      while (limit > 1 && (sizeAfter.get(row, limit) ?? 0) > BATCH.characters) limit >>= 1;
      return after(row, limit);
    },
    at(position: Position): LogEntry | undefined {
      const found = isPosition(position) ? selectAt.get(Number(position)) : undefined;
      return found && toEntry(found);
    },
    head(): Position | undefined {
      const found = selectLast.get();
      return found && toPosition(found[0]);
    },
    /** The number of the last row, be it of the log or of a key stream. */
    end: () => selectEnd.get() ?? 0,
  };
}

export type LogTable = ReturnType<typeof logTable>;
