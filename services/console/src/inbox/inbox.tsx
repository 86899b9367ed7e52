import type { Action } from '@deedgate/contracts';
import { Inbox as InboxIcon } from 'lucide-react';
import { useState } from 'react';
import { useLocation, useNavigate, useParams } from 'react-router';
import { cache } from '../gate/client';
import { actionQuery } from '../gate/queries';
import { RequestPage } from '../request/request-page';
import { Empty } from '../ui/blocks';
import { useShortcut } from '../ui/shortcut';
import { Queue, useQueue } from './queue';

/** The requests on either side of the open one, also after it has left the list. */
function useNeighbours(items: Action[], id: string | undefined) {
  const index = items.findIndex((action) => action.id === id);
  const [last, setLast] = useState({ id, index: 0 });
  if (index >= 0 && (last.id !== id || last.index !== index)) setLast({ id, index });
  if (index >= 0) return { previous: items[index - 1], next: items[index + 1] };
  const place = id !== undefined && last.id === id ? last.index : 0;
  return { previous: items[place - 1], next: items[place] ?? items[0] };
}

export function Inbox() {
  const { id } = useParams();
  const { search } = useLocation();
  const navigate = useNavigate();
  const queue = useQueue();
  const items = queue.query.data?.items ?? [];
  const { previous, next } = useNeighbours(items, id);
  const opener = (action: Action | undefined) =>
    action &&
    (() => {
      // The list holds the whole action, so its page need not wait for the gate.
      cache.setQueryData(actionQuery(action.id).queryKey, action);
      void navigate({ pathname: `/actions/${action.id}`, search });
    });
  const [onPrevious, onNext] = [opener(previous), opener(next)];
  useShortcut('j', () => onNext?.());
  useShortcut('k', () => onPrevious?.());
  return (
    <main className={id ? 'inbox reading' : 'inbox'}>
      {!id && <h1 className="unseen">Inbox</h1>}
      <Queue {...queue} currentId={id} />
      <div className="reader">
        {id ? (
          <RequestPage key={id} {...{ id, onNext, onPrevious }} />
        ) : (
          <Empty icon={InboxIcon} title="No request is open">
            {items.length > 0 && (
              <p>
                Choose one, or press <kbd>J</kbd> for the first. <kbd>?</kbd> lists the shortcuts.
              </p>
            )}
          </Empty>
        )}
      </div>
    </main>
  );
}
