import { type Action, isJsonObject, type Json, type JsonObject, valueAt } from '@deedgate/contracts';
import { leavesOf } from './leaves';

/** A side is undefined where the field does not exist. */
export interface Change {
  path: string;
  from?: Json;
  to?: Json;
}

const same = (left: Json | undefined, right: Json | undefined) => JSON.stringify(left) === JSON.stringify(right);

export function changesBetween(from: Json | undefined, to: Json | undefined): Change[] {
  const [old, current] = [leavesOf(from), leavesOf(to)];
  return [...new Set([...old.keys(), ...current.keys()])]
    .map((path) => ({ path, from: old.get(path), to: current.get(path) }))
    .filter((change) => !same(change.from, change.to));
}

/** The part of a resource's whole state that a watched state can be compared with. */
export function watchedPart(state: Json | undefined, watched: Json): Json | undefined {
  if (!isJsonObject(state) || !isJsonObject(watched)) return state;
  return Object.fromEntries(Object.keys(watched).map((path) => [path, valueAt(state, path) ?? null]));
}

function holds(state: Json, value: Json): boolean {
  if (same(state, value)) return true;
  return typeof state === 'object' && state !== null && Object.values(state).some((part) => holds(part, value));
}

/**
 * What the payload would overwrite. An undo by the same tool names the old values, if they are in the observed state.
 * Otherwise a field of the same name does, unless it is a number: a refund's `amount` does not replace an order's.
 */
export function expectedChanges({ payload, before, undo, action_type }: Action): Change[] {
  if (before === undefined || before === null) return [];
  const restores = undo && 'tool' in undo && undo.tool === action_type ? undo.args : {};
  const [from, to]: [JsonObject, JsonObject] = [{}, {}];
  for (const [key, value] of Object.entries(payload)) {
    const restored = Object.hasOwn(restores, key) ? restores[key] : undefined;
    const named =
      isJsonObject(before) && Object.hasOwn(before, key) && typeof value !== 'number' ? before[key] : undefined;
    const old = restored !== undefined && holds(before, restored) ? restored : named;
    if (old !== undefined) [from[key], to[key]] = [old, value];
  }
  return changesBetween(from, to);
}
