import type { LogEvent } from '@deedgate/contracts';

/** A place in the whole log. Opaque, except that a later position sorts after an earlier one as a string. */
export type Position = string;

/** The expected revision of a stream that must not exist yet. Revisions start at 0. */
export const NO_STREAM = -1;

export interface NewEvent {
  /** A random UUID. */
  id: string;
  type: string;
  /** One line of JSON. The store returns these exact bytes, since hashes cover them. */
  body: string;
  /** What the body says, once known. A store may pass it on to followers in the writer's process. */
  parsed?: LogEvent;
}

export interface StoredEvent extends NewEvent {
  stream: string;
  revision: number;
}

export interface LogEntry extends StoredEvent {
  position: Position;
}

/** Only what EventStoreDB offers. In particular, no transaction spans streams. */
export interface EventStore {
  /**
   * Appends all of the events or none. Resolves true once they are durable, or false if the stream is not at
   * `expectedRevision`. Repeating an append that has landed is true and writes nothing. After a rejection the events
   * may or may not have landed.
   *
   * `after` is an earlier append, and this one is made only if that is true. It means the same as awaiting that first,
   * but lets a store flush the two together.
   */
  append(stream: string, expectedRevision: number, events: NewEvent[], after?: Promise<boolean>): Promise<boolean>;

  /** A stream's durable events from `fromRevision` on. It sees every append that resolved earlier, in any process. */
  read(stream: string, fromRevision?: number): Promise<StoredEvent[]>;

  /** A stream's last event, as fresh as `read`. */
  readLast(stream: string): Promise<StoredEvent | undefined>;

  /** Up to `limit` entries of the log after a position, or from its start. Key streams are not in the log. */
  readLog(after: Position | undefined, limit: number): Promise<LogEntry[]>;

  /** The entry at a position that this store gave out, if the store still reaches that far. */
  entryAt(position: Position): Promise<LogEntry | undefined>;

  /** The position of the log's last entry, as fresh as `read`. */
  head(): Promise<Position | undefined>;

  /**
   * Hands `handle` each entry of the log after a position, once and in order, in batches of bounded size, one batch at
   * a time. Rides out lost connections. Resolves when the signal aborts, and rejects if `handle` does.
   */
  follow(
    after: Position | undefined,
    handle: (entries: LogEntry[]) => void | Promise<void>,
    signal: AbortSignal,
  ): Promise<void>;

  /** Destroys a `key-…` stream, and refuses any other. The name can then be used again, from NO_STREAM. */
  deleteKeyStream(stream: string): Promise<void>;

  close(): Promise<void>;
}
