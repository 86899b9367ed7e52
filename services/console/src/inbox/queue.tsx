import { type Action, QueueQuery, routes } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { CheckCheck, History, ListFilter, SearchX } from 'lucide-react';
import { useCallback, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { mayRejectInBulk } from '../decide/abilities';
import { gate } from '../gate/client';
import { POLL_MS, useMe, useTools } from '../gate/queries';
import { Empty } from '../ui/blocks';
import { Pager, SelectFilter, TextFilter, useFilters } from '../ui/filters';
import { sentenceCase } from '../ui/format';
import { Loaded } from '../ui/loaded';
import { useShortcut } from '../ui/shortcut';
import { Bulk } from './bulk';
import { Row } from './row';

const STATUSES = QueueQuery.shape.status.unwrap().options;

/** One page at a time, so that neither a poll nor the document grows with the queue. */
export function useQueue() {
  const { get, oneOf, cursor } = useFilters();
  const decided = get('view') === 'decided';
  const filter = {
    status: oneOf('status', STATUSES),
    tool: get('tool'),
    role: get('role'),
    agent: get('agent'),
    resource: get('resource'),
  };
  const query = useQuery<{ items: Action[]; next: string | null }>({
    queryKey: ['inbox', decided, filter, cursor],
    queryFn: ({ signal }) =>
      decided
        ? gate.call(routes.listDecided, { query: { cursor }, signal })
        : gate.call(routes.listReviews, { query: { ...filter, cursor }, signal }),
    refetchInterval: POLL_MS,
  });
  return { query, decided, filtered: Object.values(filter).some(Boolean) };
}

function Filters() {
  const tools = useTools().filter((tool) => tool.kind === 'effect');
  const { roles } = useMe();
  return (
    <div className="filters" role="search">
      <SelectFilter name="status" values={STATUSES} wording={sentenceCase} />
      <SelectFilter name="tool" values={tools.map(({ name }) => name)} />
      <TextFilter name="agent" />
      <TextFilter name="resource" />
      {roles.length > 1 && <SelectFilter name="role" values={roles} />}
    </div>
  );
}

function Nothing({ decided, filtered }: { decided: boolean; filtered: boolean }) {
  const { page } = useFilters();
  if (decided) return <Empty icon={History} title="Nothing decided yet" />;
  if (page > 1) return <Empty icon={CheckCheck} title="Nothing more on this page" />;
  return filtered ? (
    <Empty icon={SearchX} title="Nothing matches these filters">
      <Link to="/">Clear the filters</Link>
    </Empty>
  ) : (
    <Empty icon={CheckCheck} title="Nothing waits for you">
      <p>New requests appear here as they arrive.</p>
    </Empty>
  );
}

export function Queue({ query, decided, filtered, currentId }: ReturnType<typeof useQueue> & { currentId?: string }) {
  const me = useMe();
  const { search, pathname } = useLocation();
  const [filtering, setFiltering] = useState(false);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const toggle = useCallback(
    (id: string) => setTicked((ids) => new Set(ids.has(id) ? [...ids].filter((other) => other !== id) : [...ids, id])),
    [],
  );
  useShortcut('x', () => currentId && toggle(currentId));
  const selectable = query.data?.items.filter((action) => mayRejectInBulk(action, me)) ?? [];
  const showsFilters = !decided && (filtering || filtered);
  return (
    <section className="queue" aria-label="Queue">
      <div className="toolbar">
        <Link className="tab" to={pathname} aria-current={!decided}>
          Waiting
        </Link>
        <Link className="tab" to={`${pathname}?view=decided`} aria-current={decided}>
          Decided
        </Link>
        {!decided && (
          <button className="quiet end" aria-expanded={showsFilters} onClick={() => setFiltering(!filtering)}>
            <ListFilter /> Filter
          </button>
        )}
      </div>
      {showsFilters && <Filters />}
      <div className="queue-scroll" key={search}>
        <Loaded query={query}>
          {({ items, next }) => (
            <>
              {items.length === 0 && <Nothing decided={decided} filtered={filtered} />}
              <ul>
                {items.map((action) => (
                  <Row
                    key={action.id}
                    {...{ action, search }}
                    current={action.id === currentId}
                    selected={selectable.includes(action) ? ticked.has(action.id) : undefined}
                    onSelect={toggle}
                  />
                ))}
              </ul>
              <Pager next={next} />
            </>
          )}
        </Loaded>
      </div>
      <Bulk
        selected={selectable.filter(({ id }) => ticked.has(id))}
        onAll={() => setTicked(new Set(selectable.map(({ id }) => id)))}
        onClear={() => setTicked(new Set())}
      />
    </section>
  );
}
