import type { Json, JsonObject } from '@deedgate/contracts';
import { Optional } from '@marcbachmann/cel-js';
import { Duration } from '@marcbachmann/cel-js/evaluator';

export const isList = (value: unknown): value is unknown[] => Array.isArray(value);
export const isMap = (value: unknown): value is Map<string, unknown> => value instanceof Map;

/** Objects become Maps, because cel-js tells an object's type by its `constructor` property. */
export function toCel(value: Json): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(toCel);
  const map = new Map<string, unknown>();
  for (const key of Object.keys(value)) {
    const item = value[key];
    if (item !== undefined) map.set(key, toCel(item));
  }
  return map;
}

export function toJson(value: unknown): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return finite(value) + 0; // The addition turns -0 into 0.
  if (isList(value)) return value.map(toJson);
  if (isMap(value)) return toJsonObject(value);
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Duration) return `${Number(value) / 1000}s`;
  throw new Error('The value has no JSON form: end an optional with .orValue(…), and bytes with .base64()');
}

const toJsonObject = (map: Map<string, unknown>): JsonObject =>
  Object.fromEntries(Array.from(map, ([key, item]) => [key, toJson(item)]));

/** NaN compares false with everything, which would let a denial pass. */
export function finite<T>(value: T): T {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error('The result is not a finite number');
  return value;
}

/** CEL's equality: values of different types differ, and that is no error. */
export function equal(a: unknown, b: unknown): boolean {
  // An optional never equals the value inside it, so a denial that compared one would never hold.
  if (a instanceof Optional || b instanceof Optional) throw new Error('End an optional with .orValue(…) to compare it');
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, index) => equal(item, b[index]));
  if (isMap(a)) return isMap(b) && a.size === b.size && [...a].every(([key, item]) => equal(item, b.get(key)));
  if (a instanceof Date) return b instanceof Date && a.getTime() === b.getTime();
  if (a instanceof Duration) return b instanceof Duration && Number(a) === Number(b);
  if (a instanceof Uint8Array) return b instanceof Uint8Array && equal([...a], [...b]);
  return a === b;
}
