import { RunUpdate } from '@deedgate/contracts';
import Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Memory, Table, Total } from './memory';

const Run = z.object({
  steps: z.array(z.object({ action: z.string(), fingerprint: z.string() })),
  tainted: z.boolean(),
  taintedBy: z.string().optional(),
  stopped: z.enum(['cancelled', 'step_budget', 'loop']).optional(),
  report: RunUpdate,
});

const RUNS_IN_MEMORY = 200;

/** Keeps the runs in progress as they are, since storing a run at each step would cost the square of its length. */
function lately<T extends object>(stored: Table<T>): Table<T> {
  const recent = new LRUCache<string, T>({
    max: RUNS_IN_MEMORY,
    dispose: (value, key, reason) => reason === 'evict' && stored.set(key, value),
  });
  return { get: (key) => recent.get(key) ?? stored.get(key), set: (key, value) => void recent.set(key, value) };
}

/**
 * A back-test's memory, in a nameless SQLite file that is gone once closed. It grows with history while the process
 * does not, and holds only ids, keyed hashes and amounts.
 */
export function openScratch(): Memory & { close(): void } {
  const db = new Database('');
  db.exec(`
    PRAGMA journal_mode = OFF;
    CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
    CREATE TABLE shares (total TEXT, until REAL, sure REAL, unsure REAL);
    CREATE INDEX lapsing ON shares (total, until);
    BEGIN`);
  const get = db.prepare<[string], string>('SELECT value FROM entries WHERE key = ?').pluck();
  const set = db.prepare('INSERT OR REPLACE INTO entries VALUES (?, ?)');
  const add = db.prepare('INSERT INTO shares VALUES (?, ?, ?, ?)');
  const lapse = db.prepare<[string, number], Total>(
    'DELETE FROM shares WHERE total = ? AND until <= ? RETURNING sure, unsure',
  );

  function table<T>(name: string, schema: z.ZodType<T>): Table<T> {
    return {
      get(key) {
        const value = get.get(`${name} ${key}`);
        return value === undefined ? undefined : schema.parse(JSON.parse(value));
      },
      set: (key, value) => void set.run(`${name} ${key}`, JSON.stringify(value)),
    };
  }

  const totals = table('total', z.object({ sure: z.number(), unsure: z.number() }));
  function move(key: string, sign: number, shares: Total[]): Total {
    const total = totals.get(key) ?? { sure: 0, unsure: 0 };
    for (const { sure, unsure } of shares) {
      total.sure += sign * sure;
      total.unsure += sign * unsure;
    }
    if (shares.length > 0) totals.set(key, total);
    return total;
  }

  return {
    actions: table('action', z.object({ taints: z.boolean() })),
    runs: lately(table('run', Run)),
    taints: table('taint', z.object({ from: z.number(), until: z.number() })),
    totalAt: (key, now) => move(key, -1, lapse.all(key, now)),
    count(key, share, until) {
      add.run(key, until, share.sure, share.unsure);
      move(key, 1, [share]);
    },
    close: () => void db.close(),
  };
}
