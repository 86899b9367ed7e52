import type { Action, PostedMessage } from '@deedgate/contracts';
import type { Occasion } from './occasion';

export const SEND_TIMEOUT_MS = 10_000;

/** One place, and what it should show. It is sent unless that version is there already. */
export interface Delivery {
  to: string;
  version: string;
  /** `id` is the same on every attempt. Rejects with a `SendFailure`. */
  send(id: string): Promise<(PostedMessage & { shows: string }) | void>;
}

/** A way to reach people. */
export interface Channel {
  name: string;
  deliveries(action: Action, occasion: Occasion | undefined, posted: PostedMessage[]): Delivery[];
}

/** Its message is a code, since the words of a server or a library may hold an address or a credential. */
export class SendFailure extends Error {
  constructor(
    code: string,
    /** Set when the receiver asks for a pause in all that is sent to it. */
    readonly pauseMs?: number,
  ) {
    super(code);
  }
}

/** Such as ECONNREFUSED or TimeoutError. */
export function codeOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return 'error';
  if ('code' in error && typeof error.code === 'string') return error.code;
  if ('cause' in error && error.cause) return codeOf(error.cause);
  return 'name' in error ? String(error.name) : 'error';
}

/** The settings of each role that has some. */
export const forRoles = <T>(byRole: Record<string, T>, roles: string[]): T[] =>
  Object.entries(byRole).flatMap(([role, value]) => (roles.includes(role) ? [value] : []));
