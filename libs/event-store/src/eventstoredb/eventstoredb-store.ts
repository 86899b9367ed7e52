import type { EventStore } from '../port';
import { Connection } from './connection';
import { logReader } from './log-reader';
import { StreamCalls } from './stream-calls';
import { logBatches } from './subscription';

export function openEventStoreDb(url: string, onTrouble: (error: Error) => void): EventStore {
  const connection = new Connection(url);
  const streams = new StreamCalls(connection);
  return {
    ...logReader(connection),
    append: async (stream, expectedRevision, events, after) =>
      (!after || (await after)) && streams.append(stream, expectedRevision, events),
    read: (stream, fromRevision) => streams.read(stream, fromRevision),
    readLast: (stream) => streams.readLast(stream),
    deleteKeyStream: (stream) => streams.deleteKeyStream(stream),
    async follow(after, handle, signal) {
      const stopped = AbortSignal.any([signal, connection.closed]);
      for await (const entries of logBatches(connection, after, stopped, onTrouble)) await handle(entries);
    },
    close: () => Promise.resolve(connection.close()),
  };
}
