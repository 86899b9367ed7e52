import { z } from 'zod';
import { ActionFact } from './action-events';
import { LabelFact } from './audit-runs';
import { EventHeader, type Recorded } from './envelope';
import { JsonObject } from './json';
import { NoticeFact } from './notices';
import { SessionFact } from './session-events';
import { ControlFact, LimitFact, RunFact, TurnFact } from './stream-events';
import { SubmissionFact } from './submissions';
import { Progress } from './topics';

/** Every kind of event in the log. */
export const LogFact = z.discriminatedUnion('type', [
  ActionFact,
  LabelFact,
  SessionFact,
  NoticeFact,
  ControlFact,
  RunFact,
  LimitFact,
  TurnFact,
  SubmissionFact,
]);
export type LogFact = z.infer<typeof LogFact>;

/** An event as anyone can read it, with no key. */
export type LogEvent = Recorded<LogFact> & { progress?: Progress };

const StoredLine = EventHeader.extend({ type: z.string(), data: JsonObject });
const Stamp = z.object({ progress: Progress.optional() });

// Compiled when first needed: most commands read no event, and the console may not evaluate code.
let compiled: ReturnType<typeof compile> | undefined;
const compile = () => ({ line: z.compile(StoredLine), fact: z.compile(LogFact), stamp: z.compile(Stamp) });

/** An event whose header has been checked, and its fact not yet. */
export const parseStoredLine = (line: string) => (compiled ??= compile()).line.parse(JSON.parse(line));

export function parseLogEvent(line: string): LogEvent {
  const { fact, stamp } = (compiled ??= compile());
  const stored = parseStoredLine(line);
  const { progress } = stamp.parse(stored.data);
  return Object.assign(stored, fact.parse(stored), { progress });
}

const ACTION_STREAM_PREFIX = 'action-';
export const ACTION_ID = /^act_[0-9a-f]{32}$/;
export const actionStream = (id: string) => ACTION_STREAM_PREFIX + id.slice('act_'.length);
export const isActionStream = (stream: string) => stream.startsWith(ACTION_STREAM_PREFIX);
export const actionIdOf = (stream: string) => `act_${stream.slice(ACTION_STREAM_PREFIX.length)}`;
