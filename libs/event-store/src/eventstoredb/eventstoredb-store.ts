import { ErrorType, type ReadStreamOptions, type ResolvedEvent } from '@eventstore/db-client';
import { NO_STREAM, type EventStore, type StoredEvent } from '../port';
import { assertKeyStream, isKeyStream } from '../streams';
import { Connection, isType } from './connection';
import { isLogStream, toEventData, toStoredEvent } from './convert';
import { logReader } from './log-reader';
import { logBatches } from './subscription';

const PAGE_SIZE = 512;

function falseOnConflict(error: unknown): false {
  if (isType(error, ErrorType.WRONG_EXPECTED_VERSION)) return false;
  throw error;
}

function explainRefusedDelete(error: unknown): never {
  if (!(error instanceof Error && isType(error.cause, ErrorType.ACCESS_DENIED))) throw error;
  throw new Error(
    `${error.message}. Run infra/eventstore/set-up.mjs, which makes the newest keys erasable, and try again.`,
    { cause: error },
  );
}

export function openEventStoreDb(url: string, onTrouble: (error: Error) => void): EventStore {
  const connection = new Connection(url);
  const { client, options } = connection;

  async function readPage(stream: string, range: ReadStreamOptions): Promise<StoredEvent[]> {
    const records = await connection.persist(`read ${stream}`, () =>
      connection.collect<ResolvedEvent>(client.readStream(stream, { ...options, ...range })),
    );
    return records.flatMap(({ event }) => (event ? toStoredEvent(event) : []));
  }

  const readLast = async (stream: string) =>
    (await readPage(stream, { direction: 'backwards', fromRevision: 'end', maxCount: 1 }))[0];

  return {
    ...logReader(connection),
    readLast,

    async append(stream, revision, events) {
      // Followers would never see such a stream.
      if (!isLogStream(stream) && !isKeyStream(stream))
        throw new Error(`"${stream}" is neither a stream of the log nor a key stream`);
      const data = events.map(toEventData);
      const expectedRevision = revision === NO_STREAM ? 'no_stream' : BigInt(revision);
      // The same ids at the same revision: the server recognises an attempt that has landed.
      const landed = await connection.persist(`append to ${stream}`, () =>
        client
          .appendToStream(stream, data, { ...options, expectedRevision })
          .then(({ success }) => success, falseOnConflict),
      );
      if (landed || !isKeyStream(stream)) return landed;
      // Except under a name that was deleted: numbering goes on there, and the server looks for the ids at revision 0.
      const key = await readLast(stream);
      return key !== undefined && key.id === events.at(-1)?.id;
    },

    async read(stream, fromRevision = 0) {
      const events: StoredEvent[] = [];
      for (let next = fromRevision; ;) {
        const page = await readPage(stream, { fromRevision: BigInt(next), maxCount: PAGE_SIZE });
        events.push(...page);
        const last = page[PAGE_SIZE - 1];
        if (!last) return events;
        next = last.revision + 1;
      }
    },

    async follow(after, handle, signal) {
      for await (const entries of logBatches(
        connection,
        after,
        AbortSignal.any([signal, connection.closed]),
        onTrouble,
      ))
        await handle(entries);
    },

    async deleteKeyStream(stream) {
      assertKeyStream(stream);
      const key = await readLast(stream);
      if (!key) return;
      // At that key's revision, so that a repeat after a lost reply cannot destroy the next key.
      const expectedRevision = BigInt(key.revision);
      await connection
        .persist(`delete ${stream}`, () =>
          client.deleteStream(stream, { ...options, expectedRevision }).then(() => true, falseOnConflict),
        )
        .catch(explainRefusedDelete);
    },

    close: () => Promise.resolve(connection.close()),
  };
}
