import { type Action, startOf } from '@deedgate/contracts';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Text } from './text';

const MOST_CHARACTERS = { summary: 240, gist: 60 };

/** On one line, and never ending in half a character. */
export function shortened(text: string, most: number): string {
  return (text.length > most ? `${startOf(text, most)}…` : text).replaceAll('\n', ' ');
}

/** The rulebook's summary. Without one, the start of the arguments tells two calls of a tool apart. */
function summaryOf({ summary, action_type, payload }: Action): string {
  if (summary) return shortened(summary, MOST_CHARACTERS.summary);
  const gist = Object.values(payload).map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  return gist.length === 0 ? action_type : `${action_type}: ${shortened(gist.join(', '), MOST_CHARACTERS.gist)}`;
}

export function titleOf(action: Action): string {
  if (action.task) return `Undo by hand: ${shortened(action.task, MOST_CHARACTERS.gist)}`;
  return action.undoes ? `Undo: ${summaryOf(action)}` : summaryOf(action);
}

export const ActionLink = ({ id, children }: { id: string; children?: ReactNode }) => (
  <Link to={`/actions/${encodeURIComponent(id)}`}>{children ?? <Text>{id}</Text>}</Link>
);
