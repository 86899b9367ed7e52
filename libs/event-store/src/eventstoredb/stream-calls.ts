import { randomUUID } from 'node:crypto';
import { ErrorType, type ReadStreamOptions, type ResolvedEvent } from '@eventstore/db-client';
import { NO_STREAM, type NewEvent, type StoredEvent } from '../port';
import { assertKeyStream, isKeyStream } from '../streams';
import { isType, type Connection } from './connection';
import { isLogStream, toEventData, toStoredEvent } from './convert';

const PAGE_SIZE = 512;

/** A scavenge keeps the last event of a deleted stream for ever, so this one goes after the key. Readers never see it. */
const ERASING = 'KeyErasing';
const isVisible = ({ type }: StoredEvent): boolean => type !== ERASING;

function falseOnConflict(error: unknown): false {
  if (isType(error, ErrorType.WRONG_EXPECTED_VERSION)) return false;
  throw error;
}

function explainRefusedDelete(error: unknown): never {
  if (!(error instanceof Error && isType(error.cause, ErrorType.ACCESS_DENIED))) throw error;
  const advice = 'Run infra/eventstore/set-up.mjs, which makes the newest keys erasable, and try again.';
  throw new Error(`${error.message}. ${advice}`, { cause: error });
}

/** The calls that concern one stream. */
export class StreamCalls {
  constructor(private readonly connection: Connection) {}

  async append(stream: string, revision: number, events: NewEvent[]): Promise<boolean> {
    // Followers would never see such a stream.
    if (!isLogStream(stream) && !isKeyStream(stream))
      throw new Error(`"${stream}" is neither a stream of the log nor a key stream`);
    const { client, options } = this.connection;
    const data = events.map(toEventData);
    const expectedRevision = revision === NO_STREAM ? 'no_stream' : BigInt(revision);
    // The same ids at the same revision: the server recognises an attempt that has landed.
    const landed = await this.connection.persist(`append to ${stream}`, () =>
      client
        .appendToStream(stream, data, { ...options, expectedRevision })
        .then(({ success }) => success, falseOnConflict),
    );
    if (landed || !isKeyStream(stream)) return landed;
    // Except under a name that was deleted: numbering goes on there, and the server looks for the ids at revision 0.
    const key = await this.readLast(stream);
    return key !== undefined && key.id === events.at(-1)?.id;
  }

  async read(stream: string, fromRevision = 0): Promise<StoredEvent[]> {
    const events: StoredEvent[] = [];
    for (let next = fromRevision; ;) {
      const page = await this.readPage(stream, { fromRevision: BigInt(next), maxCount: PAGE_SIZE });
      events.push(...page.filter(isVisible));
      const last = page[PAGE_SIZE - 1];
      if (!last) return events;
      next = last.revision + 1;
    }
  }

  async readLast(stream: string): Promise<StoredEvent | undefined> {
    const maxCount = isKeyStream(stream) ? 2 : 1;
    return (await this.readPage(stream, { direction: 'backwards', fromRevision: 'end', maxCount })).find(isVisible);
  }

  async deleteKeyStream(stream: string): Promise<void> {
    assertKeyStream(stream);
    const key = await this.readLast(stream);
    if (!key) return;
    // A conflict means that an earlier attempt has put the marker there.
    await this.append(stream, key.revision, [{ id: randomUUID(), type: ERASING, body: '{}' }]);
    const { client, options } = this.connection;
    // At an exact revision, so that a repeat after a lost reply cannot destroy the next key.
    const expectedRevision = BigInt(key.revision + 1);
    await this.connection
      .persist(`delete ${stream}`, () =>
        client.deleteStream(stream, { ...options, expectedRevision }).then(() => true, falseOnConflict),
      )
      .catch(explainRefusedDelete);
  }

  private async readPage(stream: string, range: ReadStreamOptions): Promise<StoredEvent[]> {
    const { client, options } = this.connection;
    const records = await this.connection.persist(`read ${stream}`, () =>
      this.connection.collect<ResolvedEvent>(client.readStream(stream, { ...options, ...range })),
    );
    return records.flatMap(({ event }) => (event ? toStoredEvent(event) : []));
  }
}
