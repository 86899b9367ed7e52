import type { ReactNode } from 'react';

interface TableProps<T> {
  label: string;
  rows: readonly T[];
  columns: Record<string, (row: T) => ReactNode>;
}

/** On a phone each row becomes a card, whose cells take their names from `data-label`. */
export function Table<T>({ label, rows, columns }: TableProps<T>) {
  const cells = Object.entries(columns);
  return (
    <div className="card table" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {cells.map(([name]) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {cells.map(([name, cell]) => (
                <td key={name} data-label={name}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
