import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 3000;
/** Work that lasted this long before it failed has not failed twice in a row. */
const HEALTHY_RUN_MS = 30_000;

/** Waits, but no longer than until the signal aborts. */
export const pause = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal }).catch(() => undefined);

/** How long to wait after this many failures in a row. The jitter keeps replicas out of step. */
const backOff = (failures: number) =>
  Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS) * (0.75 + Math.random() / 4);

/** Repeats `work`, with back-off, until it resolves or the signal aborts. Never rejects. */
export async function persist(
  work: () => Promise<unknown>,
  signal: AbortSignal,
  failed: (error: unknown) => void,
): Promise<void> {
  for (let failures = 0; !signal.aborted;) {
    const started = performance.now();
    try {
      await work();
      return;
    } catch (error) {
      if (signal.aborted) return;
      failed(error);
      failures = performance.now() - started > HEALTHY_RUN_MS ? 1 : failures + 1;
      await pause(backOff(failures), signal);
    }
  }
}
