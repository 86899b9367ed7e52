import { z } from 'zod';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const field = (value: Json, name: string): Json | undefined =>
  isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;

/** The field of this name or, failing that, the one at this dotted path. */
export const valueAt = (value: Json, path: string): Json | undefined =>
  field(value, path) ?? path.split('.').reduce<Json | undefined>((inner, name) => field(inner ?? null, name), value);

/** Gives nothing for text that is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// These take values that a JSON parser made, so they check the top level only and copy nothing.
export const Json = z.custom<Json>((value) => value !== undefined);
export const JsonObject = z.custom<JsonObject>(isJsonObject, 'must be a JSON object').meta({ type: 'object' });

/** An object as it would be read back from the log: without undefined fields, and changed by `replacer`. */
export const asJsonObject = (value: object, replacer?: (key: string, value: unknown) => unknown) =>
  JsonObject.parse(JSON.parse(JSON.stringify(value, replacer)));

/** What the gate takes in. Two sealed documents of this size still fit in EventStoreDB's 1 MiB append. */
export const LIMITS = {
  bodyBytes: 320 * 1024,
  resultBytes: 320 * 1024,
  /** Of a result that shares its append with no observed state. Sealing adds a third. */
  loneResultBytes: 720 * 1024,
  /** Of one append, as stored. It is EventStoreDB's limit less some room, and holds for every store. */
  appendBytes: 1000 * 1024,
  /** Of all the updates to one run, as stored. */
  runUpdateBytes: 4 * 1024 * 1024,
  /** Of JSON, past which a page of a list ends, or further evidence and traced arguments are left out. */
  pageCharacters: 4 * 1024 * 1024,
  depth: 64,
  waitSeconds: 55,
  rounds: 10,
} as const;
