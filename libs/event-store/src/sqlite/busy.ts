import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const GIVE_UP_AFTER_MS = 30_000;
const NAP_MS = 0.1;
const NAPS_UNTIL_MS = 5;
const neverNotified = new Int32Array(new SharedArrayBuffer(4));

export const hasCode = (error: unknown, prefix: string): boolean =>
  typeof error === 'object' && error !== null && 'code' in error && String(error.code).startsWith(prefix);

/**
 * Runs `attempt` at once, and again for as long as another process holds the lock that it needs. SQLite's own busy
 * handler would block the event loop, in sleeps that are several commits long.
 */
export async function whenUnlocked<T>(attempt: () => T): Promise<T> {
  for (let since: number | undefined; ;) {
    try {
      return attempt();
    } catch (error) {
      if (!hasCode(error, 'SQLITE_BUSY') && !hasCode(error, 'SQLITE_PROTOCOL')) throw error;
      since ??= performance.now();
      const waited = performance.now() - since;
      if (waited > GIVE_UP_AFTER_MS) {
        throw new Error(`Another process has kept the event store locked for ${GIVE_UP_AFTER_MS / 1000} s`, {
          cause: error,
        });
      }
      await pause(waited);
    }
  }
}

function pause(waitedMs: number): Promise<void> {
  if (waitedMs > NAPS_UNTIL_MS) return sleep(Math.min(waitedMs / 20, 50));
  // No timer is shorter than a millisecond, and spinning would take the core from the lock's holder.
  Atomics.wait(neverNotified, 0, 0, NAP_MS);
  return nextTurn();
}
