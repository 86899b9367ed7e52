import { type LogEvent, parseLogEvent } from '@deedgate/contracts';
import type { LogEntry } from '@deedgate/event-store';

const decoded = new WeakMap<LogEntry, LogEvent>();

/** What this process has just written, by event id. An append that loses its race leaves some behind. */
const written = new Map<string, { body: string; event: LogEvent }>();
const MAX_WRITTEN = 5000;

/** Spares this process's followers from parsing a line that it wrote itself. */
export function expectInLog(body: string, event: LogEvent): void {
  if (written.size >= MAX_WRITTEN) written.clear();
  written.set(event.id, { body, event });
}

/** Reads an entry of the log. The followers in one process share the work. */
export function decode(entry: LogEntry): LogEvent {
  let event = decoded.get(entry);
  if (event) return event;
  const own = written.get(entry.id);
  written.delete(entry.id);
  event = own?.body === entry.body ? own.event : parseLogEvent(entry.body);
  decoded.set(entry, event);
  return event;
}
