import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { ErrorType, EventStoreDBClient, type BaseOptions, type StreamingRead } from '@eventstore/db-client';
import { parseServerUrl } from './url';

const MIN_ATTEMPTS = 3;

/** Any other failure may pass, and the client reports those in too many shapes to list. */
const FINAL = [ErrorType.ACCESS_DENIED, ErrorType.MAXIMUM_APPEND_SIZE_EXCEEDED, ErrorType.STREAM_DELETED];

export const isType = (error: unknown, type: ErrorType): boolean =>
  typeof error === 'object' && error !== null && 'type' in error && error.type === type;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Waits longer after each failure, with jitter so that replicas do not return together. An abort ends the wait. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.min(25 * 2 ** failures, 2000) * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
}

/** The client, with the deadlines and retries that it lacks. */
export class Connection {
  readonly client: EventStoreDBClient;
  /**
   * For every call. Only the leader's reads are fresh. Credentials given with the call make the client use plain
   * Append: its BatchAppend has no deadline, and depends on a probe whose failure it remembers for good.
   */
  readonly options: BaseOptions;
  private readonly deadlineMs: number;
  private readonly closing = new AbortController();
  readonly closed = this.closing.signal;

  constructor(url: string) {
    const { address, credentials, deadlineMs } = parseServerUrl(url);
    try {
      this.client = EventStoreDBClient.connectionString(address);
    } catch (error) {
      throw new Error(`Cannot use the EventStoreDB URL: ${messageOf(error)}`, { cause: error });
    }
    this.options = { credentials, requiresLeader: true };
    this.deadlineMs = deadlineMs;
    setMaxListeners(0, this.closed);
  }

  /** Repeats a call, which must be safe to repeat, until the deadline has passed. */
  async persist<T>(what: string, call: () => Promise<T>): Promise<T> {
    const giveUpAt = performance.now() + this.deadlineMs;
    for (let attempt = 1; ; attempt++) {
      // An append that starts in the same turn as another call's failure can find the channel closed under it. The
      // client then raises an unhandled rejection.
      await nextTurn();
      if (this.closed.aborted) throw new Error(`Cannot ${what}: the event store is closed`);
      try {
        return await call();
      } catch (error) {
        if (FINAL.some((type) => isType(error, type)) || (attempt >= MIN_ATTEMPTS && performance.now() > giveUpAt)) {
          throw new Error(`EventStoreDB did not ${what}: ${messageOf(error)}`, { cause: error });
        }
        await backOff(attempt, this.closed);
      }
    }
  }

  /** One page of a read. The client sets no deadline on reads, so silence is timed here. A missing stream is empty. */
  collect<T>(read: StreamingRead<T>): Promise<T[]> {
    return new Promise((resolve, reject) => {
      const items: T[] = [];
      const silence = setTimeout(() => {
        reject(new Error(`no answer in ${this.deadlineMs} ms`));
        read.cancel().catch(() => {});
      }, this.deadlineMs);
      read.on('data', (item) => {
        items.push(item);
        silence.refresh();
      });
      read.on('end', () => {
        clearTimeout(silence);
        resolve(items);
      });
      read.on('error', (error) => {
        clearTimeout(silence);
        if (isType(error, ErrorType.STREAM_NOT_FOUND)) resolve([]);
        else reject(error);
      });
    });
  }

  /** Calls in flight finish, but are not repeated. */
  close(): void {
    if (this.closed.aborted) return;
    this.closing.abort();
    // The client has no public way to close its socket.
    this.client['getChannel']().then(
      (channel) => channel.close(),
      () => {},
    );
  }
}
