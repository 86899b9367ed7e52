import { textPieces, visibleText } from '@deedgate/contracts';

/** Text that cannot start a line of its own, and so cannot pass for the command's output. */
export const oneLine = (text: string) => visibleText(text).replaceAll('\n', '⟨U+000A⟩');

const escaped = (character: string) =>
  character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** JSON of the same value, with hidden characters as escapes. */
export const asJson = (value: unknown) =>
  textPieces(JSON.stringify(value, null, 2))
    .map(({ text, label }) => (label ? escaped(text) : text))
    .join('');

export type Field = [label: string, text: string | undefined];

/** Labelled values. Further lines of a value are barred, so that none can pass for another field. */
export function fields(rows: Field[]): string {
  const shown = rows.filter(([, text]) => text);
  const width = Math.max(...shown.map(([label]) => label.length)) + 2;
  const nextLine = `\n${'│ '.padStart(width)}`;
  return shown
    .map(([label, text = '']) => label.padEnd(width) + visibleText(text).replaceAll('\n', nextLine))
    .join('\n');
}

/** Aligned columns. The last may be of any length. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const pad = (cell: string, column: number, row: string[]) =>
    column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ')).join('\n');
}
