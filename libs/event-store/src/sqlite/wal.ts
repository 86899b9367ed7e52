import type { Database } from 'better-sqlite3';

const FULL_AT_PAGES = 2000;

type Checkpoint = [blocked: number, pages: number];

export function writeAheadLog(db: Database, onTrouble: (error: Error) => void) {
  const checkpoint = (mode: string) => db.prepare<[], Checkpoint>(`PRAGMA wal_checkpoint(${mode})`).raw();
  const [measure, restart, truncate] = [checkpoint('NOOP'), checkpoint('RESTART'), checkpoint('TRUNCATE')];

  return {
    /**
     * SQLite's automatic checkpoint lets other processes write meanwhile, so under load it never catches up and the
     * WAL grows without end. This one holds the write lock. If it is blocked, the next commit tries again.
     */
    recycleIfFull(): void {
      try {
        if ((measure.get()?.[1] ?? 0) >= FULL_AT_PAGES) restart.get();
      } catch (cause) {
        onTrouble(new Error(`The event store could not checkpoint its WAL: ${String(cause)}`, { cause }));
      }
    },

    /** Empties the file, and with it the old images of erased pages. */
    truncate(): void {
      if (truncate.get()?.[0] !== 0) throw Object.assign(new Error('The WAL is in use'), { code: 'SQLITE_BUSY' });
    },
  };
}
