import type { Tone } from '../ui/badges';
import { number } from '../ui/format';

interface ChartProps {
  title: string;
  series: { name: string; tone: Tone }[];
  /** One value for each series, stacked from the bottom. */
  columns: { label: string; values: number[] }[];
}

const MOST_LABELS = 10;
const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

export function ColumnChart({ title, series, columns }: ChartProps) {
  const tallest = Math.max(1, ...columns.map(({ values }) => total(values)));
  const labelEvery = Math.ceil(columns.length / MOST_LABELS);
  return (
    <figure className="card chart">
      <figcaption className="section-head">
        <h2>{title}</h2>
        <span className="inline">
          {series.length > 1 &&
            series.map(({ name, tone }) => (
              <span key={name} className="legend">
                <i className={tone} /> {name}
              </span>
            ))}
        </span>
      </figcaption>
      <div className="columns">
        {columns.map(({ label, values }, index) => {
          const said = `${label}: ${series.map(({ name }, at) => `${number(values[at] ?? 0)} ${name.toLowerCase()}`).join(', ')}`;
          return (
            <div key={label} role="img" aria-label={said} title={said}>
              <div className="column">
                {series.map(({ name, tone }, at) => (
                  <i key={name} className={tone} style={{ height: `${((values[at] ?? 0) / tallest) * 88}%` }} />
                ))}
                <small>{total(values) > 0 && number(total(values))}</small>
              </div>
              <small>{(columns.length - 1 - index) % labelEvery === 0 && label}</small>
            </div>
          );
        })}
      </div>
    </figure>
  );
}
