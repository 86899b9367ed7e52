import { setImmediate as nextTurn } from 'node:timers/promises';
import { LOG_STREAM_PREFIXES } from '@deedgate/contracts';
import { streamNameFilter, type AllStreamResolvedEvent } from '@eventstore/db-client';
import type { LogEntry, Position } from '../port';
import { BATCH } from '../streams';
import { backOff, messageOf, type Connection } from './connection';
import { toLogEntries, toServerPosition } from './convert';

const BUFFERED_EVENTS = 128;

/**
 * The log after a position, in batches, across any number of subscriptions. Each starts from the last entry taken,
 * never from a checkpoint of the server's, which runs ahead of the events in the client's buffer.
 */
export async function* logBatches(
  connection: Connection,
  after: Position | undefined,
  signal: AbortSignal,
  onTrouble: (error: Error) => void,
): AsyncGenerator<LogEntry[]> {
  for (let failures = 0; !signal.aborted; await backOff(++failures, signal)) {
    const subscription = connection.client.subscribeToAll(
      {
        ...connection.options,
        fromPosition: toServerPosition(after),
        filter: streamNameFilter({ prefixes: LOG_STREAM_PREFIXES, checkpointInterval: 1000 }),
      },
      { highWaterMark: BUFFERED_EVENTS },
    );
    const stop = () => subscription.destroy();
    signal.addEventListener('abort', stop);
    // The client can still emit an error once the iteration below is over.
    subscription.on('error', () => {});
    subscription.once('caughtUp', () => (failures = 0));
    let reason = 'the server ended it';
    try {
      for await (const first of subscription) {
        // What arrived with the first event is decoded in this turn.
        await nextTurn();
        const entries = fillBatch(first, subscription.read.bind(subscription));
        if (signal.aborted) return;
        if (entries.length === 0) continue;
        after = entries.at(-1)?.position;
        failures = 0;
        yield entries;
      }
    } catch (error) {
      reason = messageOf(error);
    } finally {
      signal.removeEventListener('abort', stop);
      await subscription.unsubscribe().catch(() => {});
    }
    if (!signal.aborted) onTrouble(new Error(`The EventStoreDB subscription dropped and will resume: ${reason}`));
  }
}

function fillBatch(first: AllStreamResolvedEvent, next: () => AllStreamResolvedEvent | null): LogEntry[] {
  const entries: LogEntry[] = [];
  let characters = 0;
  for (let record: AllStreamResolvedEvent | null = first; record; record = next()) {
    for (const entry of toLogEntries([record])) {
      entries.push(entry);
      characters += entry.body.length;
    }
    if (entries.length >= BATCH.entries || characters >= BATCH.characters) break;
  }
  return entries;
}
