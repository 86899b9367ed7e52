import { type CompensationState } from '@deedgate/contracts';
import { useMutation, type UseQueryResult } from '@tanstack/react-query';
import { Download, SearchX } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'react-router';
import { Badge, type Tone } from '../ui/badges';
import { Empty } from '../ui/blocks';
import { Pager } from '../ui/filters';
import { sentenceCase } from '../ui/format';
import { Failure, Loaded } from '../ui/loaded';
import { Table } from '../ui/table';

export const ExplainLink = ({ id, children }: { id: string; children: ReactNode }) => (
  <Link to={`/audit/actions/${encodeURIComponent(id)}`}>{children}</Link>
);

const COMPENSATION_TONES: Record<CompensationState, Tone> = {
  undoable: 'good',
  undoing: 'accent',
  undone: 'neutral',
  undo_failed: 'bad',
  not_undoable: 'warn',
};

export const CompensationBadge = ({ state }: { state: CompensationState }) => (
  <Badge tone={COMPENSATION_TONES[state]}>{sentenceCase(state)}</Badge>
);

interface ResultsProps<T> extends Omit<ComponentProps<typeof Table<T>>, 'rows'> {
  query: UseQueryResult<{ items: T[]; next: string | null }>;
}

export const Results = <T,>({ query, ...table }: ResultsProps<T>) => (
  <Loaded query={query}>
    {({ items, next }) => (
      <>
        {items.length > 0 ? <Table rows={items} {...table} /> : <Empty icon={SearchX} title="Nothing found" />}
        <Pager next={next} />
      </>
    )}
  </Loaded>
);

/** A plain link could not carry the console's header, so the file is fetched and then handed to the browser. */
export function DownloadButton({
  file,
  from,
  children,
}: {
  file: string;
  from: () => Promise<Response>;
  children: ReactNode;
}) {
  const saving = useMutation({
    mutationFn: async () => {
      const href = URL.createObjectURL(await (await from()).blob());
      Object.assign(document.createElement('a'), { href, download: file }).click();
      URL.revokeObjectURL(href);
    },
  });
  return (
    <>
      <Failure error={saving.error} />
      <button disabled={saving.isPending} onClick={() => saving.mutate()}>
        <Download /> {children}
      </button>
    </>
  );
}

export const Figures = ({ values }: { values: Record<string, ReactNode> }) => (
  <dl className="figures">
    {Object.entries(values).map(([name, value]) => (
      <div key={name} className="card">
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);
