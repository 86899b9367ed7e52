import type { EventStore } from '@deedgate/event-store';
import Sqlite, { type Database } from 'better-sqlite3';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { type Projection, ProjectionRunner } from './runner';

const codeOf = (error: unknown) =>
  typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;

/** Processes may share a data folder, so each takes the first copy of an index that no live process has locked. */
function claim(folder: string, name: string): Database {
  for (let copy = 1; ; copy++) {
    const db = new Sqlite(join(folder, `${name}-${copy}.db`), { timeout: 0 });
    try {
      db.pragma('locking_mode = EXCLUSIVE');
      db.pragma('journal_mode = WAL');
      db.exec('BEGIN EXCLUSIVE; COMMIT');
      // A power cut may lose the last batches, which the log then supplies again.
      db.pragma('synchronous = NORMAL');
      db.pragma('cache_size = -4000');
      // A page that many batches change is then copied once.
      db.pragma('wal_autocheckpoint = 8000');
      return db;
    } catch (error) {
      db.close();
      if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    }
  }
}

/** The projections of one process. */
export class Projections {
  private readonly byName = new Map<string, ProjectionRunner>();

  constructor(
    private readonly dataDir: string,
    private readonly store: EventStore,
    private readonly log: Logger,
  ) {}

  get all(): ProjectionRunner[] {
    return [...this.byName.values()];
  }

  /** Call it while services are constructed. Those that ask for the same projection share it. */
  use(projection: Projection): ProjectionRunner {
    let runner = this.byName.get(projection.name);
    if (!runner) {
      const folder = join(this.dataDir, 'projections');
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      runner = new ProjectionRunner(projection, claim(folder, projection.name), this.store, this.log);
      this.byName.set(projection.name, runner);
    }
    return runner;
  }

  async start(): Promise<void> {
    for (const runner of this.all) await runner.start();
  }

  async close(): Promise<void> {
    for (const runner of this.all) {
      await runner.stop();
      runner.db.close();
    }
  }
}
