import type { Database } from 'better-sqlite3';

const FULL_AT_PAGES = 2000;
/** Asking for the size takes locks, so it is asked only once about this much has been written. */
const MEASURE_EVERY_BYTES = 1 << 20;
const BYTES_OF_A_COMMIT = 32 << 10;

type Checkpoint = [blocked: number, pages: number];

export function writeAheadLog(db: Database, onTrouble: (error: Error) => void) {
  const checkpoint = (mode: string) => db.prepare<[], Checkpoint>(`PRAGMA wal_checkpoint(${mode})`).raw();
  const [measure, restart, truncate] = [checkpoint('NOOP'), checkpoint('RESTART'), checkpoint('TRUNCATE')];
  let unmeasured = 0;

  return {
    /**
     * SQLite's automatic checkpoint lets other processes write meanwhile, so under load it never catches up and the
     * WAL grows without end. This one holds the write lock. If it is blocked, a later commit tries again.
     */
    recycleIfFull(written: { body: string }[]): void {
      unmeasured += written.reduce((sum, { body }) => sum + body.length, BYTES_OF_A_COMMIT);
      if (unmeasured < MEASURE_EVERY_BYTES) return;
      unmeasured = 0;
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
