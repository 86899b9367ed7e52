import type { Tool } from '@deedgate/contracts';
import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import type { ActionState } from './action-state';

/** RFC 8785 JSON, which for a JSON value is what `JSON.stringify` gives once keys are sorted by code unit. */
export const canonicalJson = (value: unknown): string => stringify(value) ?? 'null';

export const sameJson = (a: unknown, b: unknown) => canonicalJson(a) === canonicalJson(b);

export const storedBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/**
 * Policy and `canExecute` each ask for the same digest, and a large payload takes milliseconds to go through.
 * No payload or state is ever changed in place, so the same object means the same content.
 */
const lastOfPayload = new WeakMap<object, { parts: unknown[]; digest: string }>();

/** Binds a decision to exactly what would run, and to the state that the reviewer saw. */
export function digestOf(state: ActionState, tool: Tool | undefined): string {
  const covered = {
    action_id: state.id,
    agent: state.request.agent,
    connector: tool?.connector ?? null,
    operation: tool?.operation ?? state.request.tool,
    payload: state.content?.payload ?? null,
    round: state.round,
    undo: tool?.undo ?? null,
    user: state.content?.user_id ?? null,
    watched: state.observed?.observation?.watched ?? null,
  };
  const parts = Object.values(covered);
  const last = covered.payload && lastOfPayload.get(covered.payload);
  if (last?.parts.every((part, index) => part === parts[index])) return last.digest;
  const digest = hash('sha256', canonicalJson(covered));
  if (covered.payload) lastOfPayload.set(covered.payload, { parts, digest });
  return digest;
}
