import type { UndoPlan } from './records';
import { textPieces, visibleText } from './visible-text';

const escaped = (character: string) =>
  character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** JSON of the same value, with hidden characters as escapes. */
export const asJson = (value: unknown) =>
  textPieces(JSON.stringify(value, null, 2))
    .map(({ text, label }) => (label ? escaped(text) : text))
    .join('');

export const asJsonIfAny = (value: unknown) => (value === undefined ? undefined : asJson(value));

/** At most `length` code units, with no surrogate pair cut in two. */
export const startOf = (text: string, length: number) => text.slice(0, length).replace(/[\ud800-\udbff]$/, '');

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

export function undoText(plan: UndoPlan | undefined): string | undefined {
  if (!plan) return undefined;
  if ('manual' in plan) return `by hand: ${plan.manual}`;
  const later = Object.entries(plan.from_result ?? {}).map(([name, source]) => `\nwith ${name} from ${source}`);
  return `${plan.tool} ${asJson(plan.args)}${later.join('')}`;
}
