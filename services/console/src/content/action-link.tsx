import type { Action } from '@deedgate/contracts';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Text } from './text';

export const titleOf = (action: Action) => action.summary || action.action_type;

export const ActionLink = ({ id, children }: { id: string; children?: ReactNode }) => (
  <Link to={`/actions/${encodeURIComponent(id)}`}>{children ?? <Text>{id}</Text>}</Link>
);
