import type { Runtime } from '@deedgate/runtime';
import { setTimeout as sleep } from 'node:timers/promises';

const STORE_TIMEOUT_MS = 3000;
const MAX_LAG_MS = 30_000;

async function storeTroubles({ store, projections, now }: Runtime): Promise<string[]> {
  await store.head();
  const lagging = await Promise.all(
    projections.all.map(async (runner) => {
      const { name } = runner.projection;
      if (runner.failure) return [`The ${name} index cannot advance`];
      // An auditor's rebuild must not take the gate out of service.
      return !runner.rebuilding && (await runner.lagMs(now())) > MAX_LAG_MS
        ? [`The ${name} index is behind the log`]
        : [];
    }),
  );
  return lagging.flat();
}

/** Why the process should not be sent work. Anyone may ask, so details stay in the log. */
export async function troublesOf(runtime: Runtime): Promise<string[]> {
  const { stopping, bus, ledger, faults } = runtime;
  if (stopping.aborted) return ['The process is stopping'];
  const unreachable = ['The event store does not answer'];
  const ofStore = await Promise.race([
    storeTroubles(runtime).catch(() => unreachable),
    sleep(STORE_TIMEOUT_MS, unreachable, { ref: false }),
  ]);
  const ofWrites = ledger.failedLately ? 'The event store is refusing appends' : undefined;
  return [...ofStore, ofWrites, bus.trouble(), ...faults].filter((trouble) => trouble !== undefined);
}
