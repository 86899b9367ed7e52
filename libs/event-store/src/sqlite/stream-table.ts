import type { Database } from 'better-sqlite3';
import { NO_STREAM, type LogEntry, type NewEvent, type StoredEvent } from '../port';
import { isKeyStream } from '../streams';
import { toPosition, type LogTable } from './log-table';

const MAX_CACHED_HEADS = 20_000;

export interface Append {
  stream: string;
  expectedRevision: number;
  events: NewEvent[];
  /** Whether it is to be made only if the one before it in the group is. */
  follows: boolean;
}

export interface Commit {
  /** For each append, whether its events are in the stream. */
  outcomes: boolean[];
  /** The log entries among the new rows, which are those after `start` up to `end`. */
  entries: LogEntry[];
  start: number;
  end: number;
}

interface Head {
  id: number;
  revision: number;
}

type Row = [revision: number, id: string, type: string, body: string];

const prepare = (db: Database) => ({
  begin: db.prepare('BEGIN IMMEDIATE'),
  commit: db.prepare('COMMIT'),
  dataVersion: db.prepare<[], number>('PRAGMA data_version').pluck(),
  head: db
    .prepare<[string], [id: number, revision: number]>(
      'SELECT id, (SELECT max(revision) FROM events WHERE stream_id = streams.id) FROM streams WHERE name = ?',
    )
    .raw(),
  read: db
    .prepare<[string, number], Row>(
      `SELECT revision, id, type, body FROM events
     WHERE stream_id = (SELECT id FROM streams WHERE name = ?) AND revision >= ? ORDER BY revision`,
    )
    .raw(),
  readLast: db
    .prepare<[string], Row>(
      `SELECT revision, id, type, body FROM events
     WHERE stream_id = (SELECT id FROM streams WHERE name = ?) ORDER BY revision DESC LIMIT 1`,
    )
    .raw(),
  eventId: db.prepare<[number, number], string>('SELECT id FROM events WHERE stream_id = ? AND revision = ?').pluck(),
  insertStream: db.prepare('INSERT INTO streams VALUES (?, ?)'),
  insertEvent: db.prepare('INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)'),
  // Zeros of equal length overwrite a row where it lies. Removing it would make SQLite move its neighbours, and that
  // can leave copies of their keys in the unused part of a page, where secure_delete does not reach.
  blank: db.prepare(
    `UPDATE events SET id = zeroblob(octet_length(id)), type = zeroblob(octet_length(type)), body = zeroblob(octet_length(body))
     WHERE stream_id = (SELECT id FROM streams WHERE name = ?)`,
  ),
  deleteStream: db.prepare('DELETE FROM streams WHERE name = ?'),
});

const toEvent = (stream: string, [revision, id, type, body]: Row): StoredEvent => ({
  id,
  type,
  body,
  stream,
  revision,
});

/** Reads and writes streams. Every method is synchronous, and throws SQLITE_BUSY rather than wait. */
export class StreamTable {
  private readonly sql;
  /** True for as long as no other connection has written, which `dataVersion` tells. */
  private readonly heads = new Map<string, Head>();
  private dataVersion: number | undefined;
  private checked = false;

  constructor(
    private readonly db: Database,
    private readonly log: LogTable,
  ) {
    this.sql = prepare(db);
  }

  read(stream: string, fromRevision: number): StoredEvent[] {
    if (this.revisionOf(stream) < fromRevision) return [];
    return this.sql.read.all(stream, fromRevision).map((row) => toEvent(stream, row));
  }

  readLast(stream: string): StoredEvent | undefined {
    const row = this.revisionOf(stream) === NO_STREAM ? undefined : this.sql.readLast.get(stream);
    return row && toEvent(stream, row);
  }

  /** One flushed transaction for all of the appends. */
  commit(appends: Append[]): Commit {
    return this.transaction(() => {
      this.checkHeads();
      const start = this.log.end();
      const commit: Commit = { outcomes: [], entries: [], start, end: start };
      for (const append of appends)
        commit.outcomes.push((!append.follows || commit.outcomes.at(-1) === true) && this.append(append, commit));
      return commit;
    });
  }

  erase(stream: string): void {
    this.transaction(() => {
      this.sql.blank.run(stream);
      this.sql.deleteStream.run(stream);
      this.heads.delete(stream);
    });
  }

  /**
   * One look for other writers serves until the event loop next turns: whatever led to a read reached this process
   * before that look.
   */
  private revisionOf(stream: string): number {
    if (!this.checked) {
      this.checkHeads();
      this.checked = true;
      process.nextTick(this.uncheck);
    }
    return this.headOf(stream).revision;
  }

  private readonly uncheck = () => (this.checked = false);

  private append({ stream, expectedRevision, events }: Append, commit: Commit): boolean {
    const head = this.headOf(stream);
    if (head.revision !== expectedRevision) return this.hasLanded(head, expectedRevision, events);
    const inLog = !isKeyStream(stream);
    for (const { id, type, body, parsed } of events) {
      const row = ++commit.end;
      if (head.revision === NO_STREAM) this.sql.insertStream.run(stream, (head.id = row));
      const revision = ++head.revision;
      this.sql.insertEvent.run(row, head.id, revision, stream, id, type, body);
      if (inLog) commit.entries.push({ id, type, body, parsed, stream, revision, position: toPosition(row) });
    }
    return true;
  }

  private hasLanded(head: Head, expectedRevision: number, events: NewEvent[]): boolean {
    return (
      events.length > 0 &&
      events.every(({ id }, index) => this.sql.eventId.get(head.id, expectedRevision + 1 + index) === id)
    );
  }

  /** A stream that does not exist has a head too, at NO_STREAM, since it is often asked for just before it is made. */
  private headOf(stream: string): Head {
    let head = this.heads.get(stream);
    if (!head) {
      const [id, revision] = this.sql.head.get(stream) ?? [0, NO_STREAM];
      if (this.heads.size >= MAX_CACHED_HEADS) this.heads.clear();
      this.heads.set(stream, (head = { id, revision }));
    }
    return head;
  }

  /** Forgets the heads if another connection has written. */
  private checkHeads(): void {
    const version = this.sql.dataVersion.get();
    if (version !== this.dataVersion) this.heads.clear();
    this.dataVersion = version;
  }

  private transaction<T>(work: () => T): T {
    this.sql.begin.run();
    try {
      const result = work();
      this.sql.commit.run();
      return result;
    } catch (error) {
      this.heads.clear();
      if (this.db.inTransaction) this.db.exec('ROLLBACK');
      throw error;
    }
  }
}
