import { type LogEvent, parseLogEvent } from '@deedgate/contracts';
import type { LogEntry } from '@deedgate/event-store';

const decoded = new WeakMap<LogEntry, LogEvent>();

/** Reads an entry of the log. The followers in one process share the work. */
export function decode(entry: LogEntry): LogEvent {
  let event = decoded.get(entry);
  if (!event) decoded.set(entry, (event = parseLogEvent(entry.body)));
  return event;
}
