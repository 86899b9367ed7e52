import { GateError } from './gate-error';

export interface RetryPolicy {
  retries: number;
  /** Whether the request may be sent again when the first may have arrived. */
  resend: boolean;
  signal?: AbortSignal;
}

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5000;
/** A caller who is told to stay away longer gets the error, with `retryAfterMs`, and decides. */
const LONGEST_RETRY_AFTER_MS = 60_000;

function mayRetry(error: GateError, resend: boolean): boolean {
  if ((error.retryAfterMs ?? 0) > LONGEST_RETRY_AFTER_MS) return false;
  if (error.code === 'unreachable' || error.status === 429) return true;
  return resend && (error.status === 0 || error.status >= 500);
}

/** Ends early when the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

export async function withRetries<T>(attempt: () => Promise<T>, { retries, resend, signal }: RetryPolicy): Promise<T> {
  let mayHaveArrived: GateError | undefined;
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof GateError) || !mayRetry(error, resend)) throw error;
      if (error.code !== 'unreachable' && error.status !== 429) mayHaveArrived = error;
      // "Never sent" would be untrue of the call as a whole once one attempt may have arrived.
      if (failures >= retries) throw mayHaveArrived ?? error;
      const backoff = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
      await pause(Math.max(error.retryAfterMs ?? 0, backoff), signal);
    }
  }
}
