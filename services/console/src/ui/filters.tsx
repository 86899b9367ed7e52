import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useSearchParams } from 'react-router';
import { Options } from './blocks';
import { sentenceCase } from './format';

/** Filters and paging live in the address, so that a view can be shared and Back works. */
export function useFilters() {
  const [params, setParams] = useSearchParams();
  const change = (edit: (next: URLSearchParams) => void) => {
    const next = new URLSearchParams(params);
    edit(next);
    setParams(next);
  };
  const get = (name: string) => params.get(name) || undefined;
  const cursors = get('pages')?.split('.') ?? [];
  const setPages = (pages: string[]) =>
    change((next) => (pages.length > 0 ? next.set('pages', pages.join('.')) : next.delete('pages')));
  return {
    get,
    oneOf: <T extends string>(name: string, values: readonly T[]) => values.find((value) => value === get(name)),
    set: (name: string, value: string) =>
      change((next) => {
        next.delete('pages');
        if (value) next.set(name, value);
        else next.delete(name);
      }),
    cursor: cursors.at(-1),
    page: cursors.length + 1,
    forward: (cursor: string) => setPages([...cursors, cursor]),
    back: () => setPages(cursors.slice(0, -1)),
  };
}

interface SelectProps {
  name: string;
  values: readonly string[];
  /** What no choice stands for. */
  unset?: string;
  wording?: (value: string) => string;
}

export function SelectFilter({ name, values, unset = `Any ${name}`, wording }: SelectProps) {
  const filters = useFilters();
  return (
    <select
      aria-label={sentenceCase(name)}
      value={filters.get(name) ?? ''}
      onChange={(event) => filters.set(name, event.target.value)}
    >
      <option value="">{unset}</option>
      <Options values={values} name={wording} />
    </select>
  );
}

/** Applies on Enter or on leaving the field, since the gate matches whole values. */
export function TextFilter({ name }: { name: string }) {
  const filters = useFilters();
  const current = filters.get(name) ?? '';
  const apply = ({ value }: HTMLInputElement) => value.trim() !== current && filters.set(name, value.trim());
  return (
    <input
      key={current}
      type="search"
      aria-label={sentenceCase(name)}
      placeholder={sentenceCase(name)}
      defaultValue={current}
      onBlur={(event) => apply(event.currentTarget)}
      onKeyDown={(event) => event.key === 'Enter' && apply(event.currentTarget)}
      onChange={(event) => event.currentTarget.value === '' && apply(event.currentTarget)}
    />
  );
}

export function PeriodFilter() {
  const filters = useFilters();
  return ['since', 'until'].map((name) => (
    <label key={name} className="inline muted" title="Days are counted in UTC">
      {sentenceCase(name)}
      <input type="date" value={filters.get(name) ?? ''} onChange={(event) => filters.set(name, event.target.value)} />
    </label>
  ));
}

export function Pager({ next }: { next: string | null }) {
  const { page, back, forward } = useFilters();
  if (page === 1 && next === null) return null;
  return (
    <nav className="pager" aria-label="Pages">
      <button className="quiet" disabled={page === 1} onClick={back}>
        <ChevronLeft /> Previous
      </button>
      <span className="muted">Page {page}</span>
      <button className="quiet" disabled={next === null} onClick={() => next !== null && forward(next)}>
        Next <ChevronRight />
      </button>
    </nav>
  );
}
