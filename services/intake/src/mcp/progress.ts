import { awaitsPerson } from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import type { Notification, ProgressToken } from '@modelcontextprotocol/server';

export type Notify = (notification: Notification) => Promise<void>;

/** Is shown the action each time that a call sees it move. */
export type ProgressReporter = (state: ActionState) => void;

/** Each is told once the log shows it, so none is missed where several pass between two looks. */
const MILESTONES: [message: string, reached: (state: ActionState) => boolean][] = [
  ['Recorded.', () => true],
  ['Checked against the rules.', ({ assessment }) => assessment !== undefined],
  ['Waiting for a person.', ({ status }) => awaitsPerson(status)],
  ['Calling the tool.', ({ attempt }) => attempt !== undefined],
  ['The call to the tool has ended.', ({ read, effect, attempt }) => Boolean(read ?? (attempt && effect))],
];

/** Nothing for a request without a token. There is no total, since the steps ahead are not known. */
export function progressFor(progressToken: ProgressToken | undefined, notify: Notify): ProgressReporter | undefined {
  if (progressToken === undefined) return undefined;
  const told = new Set<string>();
  return (state) => {
    for (const [message, reached] of MILESTONES) {
      if (told.has(message) || !reached(state)) continue;
      const params = { progressToken, progress: told.add(message).size, message };
      // Losing a notification must not lose the result.
      notify({ method: 'notifications/progress', params }).catch(() => undefined);
    }
  };
}
