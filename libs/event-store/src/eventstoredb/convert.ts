import { LOG_STREAM_PREFIXES } from '@deedgate/contracts';
import type {
  AllStreamResolvedEvent,
  BinaryEventData,
  Position as ServerPosition,
  RecordedEvent,
} from '@eventstore/db-client';
import type { LogEntry, NewEvent, Position, StoredEvent } from '../port';

export const isLogStream = (stream: string): boolean => LOG_STREAM_PREFIXES.some((prefix) => stream.startsWith(prefix));

const digits = (part: bigint): string => part.toString().padStart(20, '0');

const toPosition = ({ commit, prepare }: ServerPosition): Position => `${digits(commit)}-${digits(prepare)}`;

export const isPosition = (position: Position): boolean => /^\d{20}-\d{20}$/.test(position);

export function toServerPosition(position: Position | undefined): ServerPosition | 'start' {
  if (position === undefined) return 'start';
  if (!isPosition(position)) throw new Error(`"${position}" is not a position in EventStoreDB`);
  return { commit: BigInt(position.slice(0, 20)), prepare: BigInt(position.slice(21)) };
}

/** Binary, because the client parses and prints JSON events again, which does not keep their bytes. */
export const toEventData = ({ id, type, body }: NewEvent): BinaryEventData => ({
  id,
  type,
  contentType: 'application/octet-stream',
  data: Buffer.from(body),
  metadata: undefined,
});

export function toStoredEvent({ id, type, data, streamId, revision }: RecordedEvent): StoredEvent {
  // Only another program writes JSON events. They are passed on, for the checks above to refuse.
  const body =
    data instanceof Uint8Array
      ? Buffer.from(data.buffer, data.byteOffset, data.length).toString()
      : JSON.stringify(data);
  return { id, type, body, stream: streamId, revision: Number(revision) };
}

/** Leaves out key streams, and the server's own events, which $all holds too. */
export const toLogEntries = (records: AllStreamResolvedEvent[]): LogEntry[] =>
  records.flatMap(({ event }) =>
    event && isLogStream(event.streamId) ? { ...toStoredEvent(event), position: toPosition(event.position) } : [],
  );
