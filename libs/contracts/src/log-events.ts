import { z } from 'zod';
import { ActionFact } from './action-events';
import { LabelFact } from './audit-runs';
import { EventHeader, type Recorded } from './envelope';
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

const Stamp = z.object({ data: z.object({ progress: Progress.optional() }) });

export function parseLogEvent(line: string): LogEvent {
  const stored: unknown = JSON.parse(line);
  return Object.assign(EventHeader.parse(stored), LogFact.parse(stored), Stamp.parse(stored).data);
}

const ACTION_STREAM_PREFIX = 'action-';
export const ACTION_ID = /^act_[0-9a-f]{32}$/;
export const actionStream = (id: string) => ACTION_STREAM_PREFIX + id.slice('act_'.length);
export const isActionStream = (stream: string) => stream.startsWith(ACTION_STREAM_PREFIX);
export const actionIdOf = (stream: string) => `act_${stream.slice(ACTION_STREAM_PREFIX.length)}`;
