import { RE2JS } from '@bufbuild/re2';
import { Environment, Optional } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { VARIABLE_TYPES } from './cel-scope';
import { equal, finite, isList, isMap } from './cel-values';

const TIMESTAMP = 'google.protobuf.Timestamp';
const MAX_PATTERN_LENGTH = 4096;
const Rfc3339 = z.union([z.iso.datetime({ offset: true }), z.iso.date()]);

export const regexes = new LRUCache<string, RE2JS>({
  max: 500,
  memoMethod(pattern) {
    if (pattern.length > MAX_PATTERN_LENGTH) throw new Error(`it is over ${MAX_PATTERN_LENGTH} characters long`);
    return RE2JS.compile(pattern);
  },
});

function fail(message: string): never {
  throw new Error(message);
}

function numbers(list: unknown[]): number[] {
  return list.every((item) => typeof item === 'number') ? list : fail('The list must hold only numbers');
}

function contains(item: unknown, collection: unknown): boolean {
  if (isList(collection)) return collection.some((other) => equal(item, other));
  if (isMap(collection) && item instanceof Optional) fail('End an optional with .orValue(…) to look it up');
  if (isMap(collection)) return typeof item === 'string' && collection.has(item);
  return fail('"in" needs a list or a map on its right; for text, use .contains()');
}

function has(holder: unknown, key: string): boolean {
  if (holder instanceof Optional) return holder.hasValue() && has(holder.value(), key);
  return isMap(holder) && holder.has(key);
}

function mapOf(keys: unknown[], values: unknown[]): Map<unknown, unknown> {
  if (!keys.every((key) => typeof key === 'string')) fail('The keys of a map must be strings');
  const map = new Map(keys.map((key, index) => [key, values[index]]));
  return map.size === keys.length ? map : fail('A key stands twice in a map');
}

function timestampOf(value: unknown): Date {
  const time = typeof value === 'number' ? value * 1000 : Date.parse(Rfc3339.safeParse(value).data ?? '');
  const date = new Date(time);
  return date.getUTCFullYear() <= 9999 ? date : fail('timestamp() needs RFC 3339 text, a date or epoch seconds');
}

/** cel-js takes cubic time over a long run of digits, and knows no days. */
function durationText(text: string): string {
  if (text.length > 40) fail('duration() needs text such as "90s", "1h30m" or "7d"');
  return text.replace(/^(-?)(\d+(?:\.\d+)?)d/, (_, sign: string, days: string) => `${sign}${Number(days) * 24}h`);
}

const divisor = (value: number) => (value === 0 ? fail('Division by zero') : value);
const whole = (value: number) => (Number.isInteger(value) ? BigInt(value) : fail('A whole number is needed'));
const exact = (value: bigint) =>
  Number.isSafeInteger(Number(value)) ? Number(value) : fail('The number is too large');
const round = (value: number, places = 0) =>
  finite((Math.sign(value) * Math.round(Number((Math.abs(value) * 10 ** places).toPrecision(15)))) / 10 ** places);

/** Names that start with "_" are for `lower` alone. */
const FUNCTIONS: Record<string, Parameters<Environment['registerOperator']>[1] | typeof replace> = {
  'sum(list): double': (list: unknown[]) => finite(numbers(list).reduce((total, item) => total + item, 0)),
  'abs(double): double': Math.abs,
  'round(double): double': round,
  'round(double, double): double': round,
  'string.replace(string, string): string': replace,
  [`string(${TIMESTAMP}): string`]: (date: Date) => date.toISOString(),
  '_matches(string, string): bool': (text: string, pattern: string) => regexes.memo(pattern).test(text),
  '_equal(dyn, dyn): bool': equal,
  '_in(dyn, dyn): bool': contains,
  '_has(dyn, string): bool': has,
  '_map(list, list): dyn': mapOf,
  '_key(dyn): dyn': (key: unknown) => (typeof key === 'number' ? whole(key) : key),
  '_notEmpty(dyn): dyn': (value: unknown) => (value === '' ? fail('Empty text is not a number') : value),
  '_whole(double): int': whole,
  '_exact(int): double': exact,
  '_finite(dyn): dyn': finite,
  '_divisor(double): double': divisor,
  [`_timestamp(dyn): ${TIMESTAMP}`]: timestampOf,
  '_duration(string): string': durationText,
};

function replace(text: string, from: string, to: string): string {
  return text.replaceAll(from, () => to);
}

export const environment = new Environment({
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
  limits: { maxListElements: 10_000 },
}).registerOperator('double % double', (a: number, b: number) => a % b);
for (const [name, type] of Object.entries(VARIABLE_TYPES)) environment.registerVariable(name, type);
for (const [signature, handler] of Object.entries(FUNCTIONS)) {
  environment.registerFunction(signature, handler, { async: false });
}
