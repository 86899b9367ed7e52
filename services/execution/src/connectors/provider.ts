import type { ConnectorConfig } from '@deedgate/config';
import type { Call, Connector, Outcome } from './connector';

export type ConfigOf<Type extends ConnectorConfig['type']> = Extract<ConnectorConfig, { type: Type }>;

/** A connector before `guarded` wraps it: it may throw, and its replies may be large or hold secrets. */
export interface Provider extends Omit<Connector, 'call'> {
  /** Every credential that it holds. */
  readonly secrets: string[];
  /** It adds to `signatures` any credential that it makes for this one attempt. */
  call(call: Call, timeoutMs: number, signatures: string[]): Promise<Outcome>;
}

/** Node's network errors may have only a code, and `fetch` puts the reason in `cause`. */
export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null || !('message' in error)) return String(error);
  const own = String(error.message) || ('code' in error ? String(error.code) : 'unknown error');
  const cause = 'cause' in error && error.cause ? messageOf(error.cause) : '';
  return own.includes(cause) ? own : `${own}: ${cause}`;
}
