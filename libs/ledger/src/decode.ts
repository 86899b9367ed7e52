import { type LogEvent, parseLogEvent } from '@deedgate/contracts';
import type { LogEntry } from '@deedgate/event-store';

/** Reads an entry of the log. The followers in one process share the work. */
export const decode = (entry: LogEntry): LogEvent => (entry.parsed ??= parseLogEvent(entry.body));
