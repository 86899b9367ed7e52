import { LONGEST_TIMER_MS, Problem } from '@deedgate/contracts';
import type { EventStore, LogEntry, Position } from '@deedgate/event-store';
import { decode } from '@deedgate/ledger';
import type { Database } from 'better-sqlite3';
import type { Logger } from 'pino';
import { setTimeout as sleep } from 'node:timers/promises';

/** A disposable SQLite index of the log. */
export interface Projection {
  name: string;
  /** Raise it when the schema or its meaning changes, and the index is built afresh. */
  version: number;
  schema: string;
  /** Makes the function that folds a batch into the tables. That runs in one transaction with the saved position. */
  applier(db: Database): (entries: LogEntry[]) => void;
}

// Entries are gathered for a moment, so that an action which comes and goes within it costs one write or none.
const GATHER_MS = 200;
const GATHER_ENTRIES = 4000;
const RETRY_MS = 1000;
const CATCH_UP_MS = 30_000;

interface Saved {
  position: Position;
  event_id: string;
  events: number;
}

export class ProjectionRunner {
  private saved?: Saved;
  private gathered: LogEntry[] = [];
  private timer?: NodeJS.Timeout;
  private readonly waiters = new Set<{ position: Position; resolve: () => void }>();
  private following = new AbortController();
  private running: Promise<void> = Promise.resolve();
  private rebuildsTo?: Position;
  private flush = () => {};
  /** Why the projection has stopped advancing, if it has. */
  failure?: Error;

  constructor(
    readonly projection: Projection,
    readonly db: Database,
    private readonly store: EventStore,
    private readonly log: Logger,
  ) {
    if (db.pragma('user_version', { simple: true }) !== projection.version) this.empty();
    this.saved = db.prepare<[], Saved>('SELECT * FROM saved_position').get();
  }

  /** How many events it has folded. */
  get events(): number {
    return this.saved?.events ?? 0;
  }

  get position(): Position | undefined {
    return this.saved?.position;
  }

  get rebuilding(): boolean {
    return this.rebuildsTo !== undefined && !this.reached(this.rebuildsTo);
  }

  /** The age of the oldest event that it has not folded. */
  async lagMs(now: number): Promise<number> {
    const [oldest] = await this.store.readLog(this.saved?.position, 1);
    return oldest ? Math.max(0, now - Date.parse(decode(oldest).occurred_at)) : 0;
  }

  async start(): Promise<void> {
    if (this.saved && (await this.store.entryAt(this.saved.position))?.id !== this.saved.event_id) {
      throw new Error(
        `The event store lacks events that ${this.db.name} has seen, so it is another store or an older copy, and ` +
          'effects could run twice. Bring back a backup with `deedgate restore`. If the store is right, delete that file.',
      );
    }
    this.following = new AbortController();
    this.running = this.follow(this.following.signal);
  }

  /** Resolves once every append acknowledged before the call is in the tables. */
  async caughtUp(withinMs = CATCH_UP_MS): Promise<void> {
    const position = await this.store.head();
    if (position === undefined || this.reached(position)) return;
    if ((this.gathered.at(-1)?.position ?? '') >= position) this.flush();
    if (this.reached(position)) return;
    await new Promise<void>((resolve, reject) => {
      const waiter = {
        position,
        resolve: () => {
          clearTimeout(timeout);
          resolve();
        },
      };
      const timeout = setTimeout(
        () => {
          this.waiters.delete(waiter);
          reject(
            new Problem(503, 'catching_up', `The ${this.projection.name} index is behind the log. Try again shortly.`),
          );
        },
        Math.min(withinMs, LONGEST_TIMER_MS),
      ).unref();
      this.waiters.add(waiter);
    });
  }

  /** Empties the tables and starts again from the first event. `caughtUp` waits for it. */
  async rebuild(): Promise<void> {
    await this.stop();
    this.rebuildsTo = this.saved?.position ?? this.rebuildsTo;
    this.empty();
    await this.start();
  }

  async stop(): Promise<void> {
    this.following.abort();
    await this.running;
  }

  private reached(position: Position): boolean {
    return this.saved !== undefined && this.saved.position >= position;
  }

  private empty(): void {
    const tables = this.db.prepare<[], string>(
      "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    );
    this.db.transaction(() => {
      for (const table of tables.pluck().all()) this.db.exec(`DROP TABLE "${table}"`);
      this.db.exec(
        'CREATE TABLE saved_position (id INTEGER PRIMARY KEY, position TEXT, event_id TEXT, events INTEGER)',
      );
      this.db.exec(this.projection.schema);
      this.db.pragma(`user_version = ${this.projection.version}`);
    })();
    this.saved = undefined;
  }

  private async follow(stopped: AbortSignal): Promise<void> {
    while (!stopped.aborted) {
      const failed = new AbortController();
      try {
        this.flush = this.flusher(failed);
        await this.store.follow(
          this.saved?.position,
          (entries) => this.gather(entries),
          AbortSignal.any([stopped, failed.signal]),
        );
        this.flush();
        failed.signal.throwIfAborted();
      } catch (error) {
        this.failure = error instanceof Error ? error : new Error(String(error));
        this.log.error({ err: error, projection: this.projection.name }, 'A projection failed, and will try again');
        this.gathered = [];
        await sleep(RETRY_MS, undefined, { signal: stopped }).catch(() => undefined);
      }
    }
  }

  private gather(entries: LogEntry[]): void {
    this.gathered.push(...entries);
    if (this.waiters.size > 0 || this.gathered.length >= GATHER_ENTRIES) this.flush();
    else this.timer ??= setTimeout(this.flush, GATHER_MS);
  }

  /** A batch that fails ends this pass, so that the next starts from the saved position with a fresh applier. */
  private flusher(failed: AbortController): () => void {
    const apply = this.projection.applier(this.db);
    const save = this.db.prepare<Saved>(
      'INSERT OR REPLACE INTO saved_position VALUES (1, :position, :event_id, :events)',
    );
    const commit = this.db.transaction((entries: LogEntry[], saved: Saved) => {
      apply(entries);
      save.run(saved);
    });
    return () => {
      const entries = this.gathered;
      const last = entries.at(-1);
      clearTimeout(this.timer);
      this.timer = undefined;
      this.gathered = [];
      if (!last || failed.signal.aborted) return;
      const saved = { position: last.position, event_id: last.id, events: this.events + entries.length };
      try {
        commit(entries, saved);
      } catch (error) {
        return failed.abort(error);
      }
      this.saved = saved;
      this.failure = undefined;
      for (const waiter of this.waiters)
        if (this.reached(waiter.position) && this.waiters.delete(waiter)) waiter.resolve();
    };
  }
}
