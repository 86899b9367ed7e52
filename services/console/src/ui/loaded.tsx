import type { UseQueryResult } from '@tanstack/react-query';
import { CloudOff, Lock, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Text } from '../content/text';
import { refusedWith } from '../gate/client';
import { Empty, Notice } from './blocks';

export const Failure = ({ error }: { error: Error | null | undefined }) =>
  error && <Notice tone="bad" role="alert" title={<Text>{error.message}</Text>} />;

/** A query's loading and error states. What was loaded stays on screen while the gate is out of reach. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  const { data, error } = query;
  if (data !== undefined && !refusedWith(error, 403, 404)) return children(data);
  if (!error) {
    return (
      <div className="skeleton" role="status" aria-label="Loading">
        <i />
        <i />
        <i />
      </div>
    );
  }
  const look = refusedWith(error, 403)
    ? { icon: Lock, title: 'You do not have access to this' }
    : refusedWith(error, 404)
      ? { icon: SearchX, title: 'Not found' }
      : { icon: CloudOff, title: 'This could not be loaded' };
  return (
    <Empty {...look}>
      <p role="alert">
        <Text>{error.message}</Text>
      </p>
      <button onClick={() => void query.refetch()}>Try again</button>
    </Empty>
  );
}
