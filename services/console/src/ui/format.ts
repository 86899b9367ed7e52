const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** In its largest whole unit, such as `3h`. */
export function roughly(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ['s', 1000];
  return `${Math.max(Math.floor(ms / size), 0)}${unit}`;
}

/** To a tenth of its unit, such as `2.5m` or `280ms`. */
export function lasting(ms: number): string {
  const found = UNITS.find(([, size]) => ms >= size);
  return found ? `${Number((ms / found[1]).toFixed(1))}${found[0]}` : `${Math.round(ms)}ms`;
}

export const number = (value: number) => value.toLocaleString('en');
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const sentenceCase = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
export const dateAndTime = (at: string) => DATE_AND_TIME.format(new Date(at));
