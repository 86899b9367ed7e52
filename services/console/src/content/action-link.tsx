import type { Action } from '@deedgate/contracts';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Text } from './text';

const GIST_CHARACTERS = 60;

export const shortened = (text: string, most: number) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** The rulebook's summary. Without one, the start of the arguments tells two calls of a tool apart. */
export function titleOf({ summary, action_type, payload }: Action): string {
  if (summary) return summary;
  const gist = Object.values(payload).map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  return gist.length === 0
    ? action_type
    : `${action_type}: ${shortened(gist.join(', ').replaceAll('\n', ' '), GIST_CHARACTERS)}`;
}

export const ActionLink = ({ id, children }: { id: string; children?: ReactNode }) => (
  <Link to={`/actions/${encodeURIComponent(id)}`}>{children ?? <Text>{id}</Text>}</Link>
);
