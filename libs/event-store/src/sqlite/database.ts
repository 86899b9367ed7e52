import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { hasCode, whenUnlocked } from './busy';

const FORMAT_VERSION = 1;

// Rows of `events` are never removed, so positions have no gaps. A stream's id is the position of its first event:
// busy streams are then neighbours in the index, and only a stream's first append writes to a random page.
const SCHEMA = `
  CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    stream_id INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    stream TEXT NOT NULL,
    id TEXT NOT NULL,
    type TEXT NOT NULL,
    body TEXT NOT NULL
  );
  CREATE UNIQUE INDEX events_by_stream ON events (stream_id, revision);
  CREATE TABLE streams (name TEXT PRIMARY KEY, id INTEGER NOT NULL) WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT_VERSION};`;

const SETTINGS = `
  PRAGMA page_size = 8192; -- Holds about one action, and halves the writes of a busy commit.
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON; -- On macOS a plain fsync stops at the drive's cache.
  PRAGMA secure_delete = ON;
  PRAGMA cache_size = -4000; -- KiB. Little is read twice, and a larger cache measured no faster.
  PRAGMA wal_autocheckpoint = 0; -- See wal.ts.
  PRAGMA journal_size_limit = ${64 * 1024 * 1024};`;

export const databaseFile = (dataDir: string): string => join(dataDir, 'events.db');

/** Makes an empty file that only its owner can read, or throws EEXIST. SQLite gives its side files the same mode. */
export const createPrivateFile = (file: string): void => writeFileSync(file, '', { flag: 'wx', mode: 0o600 });

export async function openDatabase(dataDir: string): Promise<Database.Database> {
  const file = databaseFile(dataDir);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  try {
    // Opening and closing a file that exists would drop every lock that this process has on it.
    createPrivateFile(file);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  const db = new Database(file, { timeout: 0 });
  try {
    await whenUnlocked(() => setUp(db));
    return db;
  } catch (error) {
    db.close();
    throw new Error(`Cannot open the event store ${file}: ${error instanceof Error ? error.message : String(error)}`, {
      cause: error,
    });
  }
}

function setUp(db: Database.Database): void {
  const version = () => Number(db.pragma('user_version', { simple: true }));
  if (version() > FORMAT_VERSION) {
    throw new Error(`it has format ${version()}, and this Deedgate reads format ${FORMAT_VERSION}. Upgrade Deedgate.`);
  }
  db.exec(SETTINGS);
  if (version() === 0) db.transaction(() => version() === 0 && db.exec(SCHEMA)).immediate();
}
