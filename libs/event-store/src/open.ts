import type { EventStore } from './port';
import { openSqliteStore } from './sqlite/sqlite-store';

export interface EventStoreOptions {
  /** The folder of the SQLite file. Not touched when there is a URL. */
  dataDir: string;
  /** An `esdb://` or `esdb+discover://` connection string. */
  eventStoreUrl?: string;
  /** Hears of failures that the store rides out by itself, such as a dropped subscription. */
  onTrouble?: (error: Error) => void;
}

export async function openEventStore({
  dataDir,
  eventStoreUrl,
  onTrouble = () => {},
}: EventStoreOptions): Promise<EventStore> {
  if (!eventStoreUrl) return openSqliteStore(dataDir, onTrouble);
  const { openEventStoreDb } = await import('./eventstoredb/eventstoredb-store');
  return openEventStoreDb(eventStoreUrl, onTrouble);
}
