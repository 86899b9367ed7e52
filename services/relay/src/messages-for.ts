import { actionIdOf, type JsonObject, type LogEvent, type Progress, STEPS, type Topic } from '@deedgate/contracts';
import type { Message } from '@deedgate/messaging';

/** Reviewers hear of a request when it opens and when they are chased, not after each other's votes. */
const CALLS_REVIEWERS = new Set<LogEvent['type']>(['action.assessed', 'review.reminded', 'review.escalated']);

function topicToWake(event: LogEvent, { step, at, blocked_by, from }: Progress, isLatest: boolean): Topic | undefined {
  if (step === 'review') return from || CALLS_REVIEWERS.has(event.type) ? STEPS.review.topic : undefined;
  // A step that a later event has overtaken needs no service woken for it.
  return isLatest && step && !at && !blocked_by ? STEPS[step].topic : undefined;
}

/** The messages that events give rise to. They hold ids and status, never content. */
export function messagesFor(events: LogEvent[]): Message[] {
  const latest = new Map<string, LogEvent>();
  for (const event of events) if (event.progress) latest.set(event.stream, event);
  return events.flatMap((event) => messagesOf(event, latest.get(event.stream) === event));
}

function messagesOf(event: LogEvent, isLatest: boolean): Message[] {
  if (event.type === 'submission.answered') {
    const { answer } = event.data;
    const key = answer.action_id ?? event.stream;
    return [{ topic: 'actions.updated', key, id: event.id, time: event.occurred_at, data: answer }];
  }
  const { progress } = event;
  if (!progress) return [];
  const key = actionIdOf(event.stream);
  const data: JsonObject = { action_id: key, status: progress.status };
  if (progress.roles) data['roles'] = progress.roles;

  const wake = topicToWake(event, progress, isLatest);
  const topics: Topic[] = wake ? [wake] : [];
  if (progress.from || event.revision === 0) topics.push('actions.updated');
  return topics.map((topic) => ({ topic, key, id: event.id, time: event.occurred_at, data }));
}
