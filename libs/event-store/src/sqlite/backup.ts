import { existsSync, rmSync } from 'node:fs';
import Database from 'better-sqlite3';
import { createPrivateFile, databaseFile } from './database';

/**
 * Copies the store as of one moment, while others write. `toFile` must not exist. To restore, put it in an empty data
 * folder as `events.db`.
 */
export async function backupSqliteStore(dataDir: string, toFile: string): Promise<void> {
  const file = databaseFile(dataDir);
  if (!existsSync(file)) throw new Error(`There is no event store in ${dataDir}`);
  createPrivateFile(toFile);
  let db: Database.Database | undefined;
  try {
    db = new Database(file);
    // Without a snapshot held open, each commit of another process would restart the copy.
    db.exec('BEGIN; SELECT 1 FROM events LIMIT 1');
    await db.backup(toFile);
  } catch (error) {
    rmSync(toFile, { force: true });
    throw error;
  } finally {
    db?.close();
  }
}
