import { visibleText } from '@deedgate/contracts';

export { asJson, type Field, fields } from '@deedgate/contracts';

/** Text that cannot start a line of its own, and so cannot pass for the command's output. */
export const oneLine = (text: string) => visibleText(text).replaceAll('\n', '⟨U+000A⟩');

/** Aligned columns. The last may be of any length. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const pad = (cell: string, column: number, row: string[]) =>
    column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ')).join('\n');
}
