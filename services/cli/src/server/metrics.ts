import type { Runtime } from '@deedgate/runtime';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { troublesOf } from './health';

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600, 3600, 86_400];

/** The library checks its labels at each count, so it is told the sums only when they are asked for. */
function counter(name: string, help: string, label: string, registers: Registry[]): (key: string) => void {
  const counts = new Map<string, number>();
  new Counter({
    name,
    help,
    labelNames: [label],
    registers,
    collect() {
      for (const [key, count] of counts) this.inc({ [label]: key }, count);
      counts.clear();
    },
  });
  return (key) => counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** Counts what this process appends, so that sums over replicas are exact. Labels name no agent, tool or user. */
function countAppends({ ledger }: Runtime, registers: Registry[]): void {
  const countEvent = counter('deedgate_events_total', 'Events appended', 'type', registers);
  const countStatus = counter('deedgate_actions_total', 'Actions that reached a status', 'status', registers);
  const steps = new Histogram({
    name: 'deedgate_step_seconds',
    help: "From an action's previous event to this one being durable",
    labelNames: ['type'],
    buckets: SECONDS,
    registers,
  });
  ledger.listeners.add(({ events, previousAt }) => {
    for (const { type } of events) countEvent(type);
    const last = events.at(-1);
    if (!last?.progress) return;
    if (last.progress.from || !previousAt) countStatus(last.progress.status);
    if (previousAt) steps.observe({ type: last.type }, (ledger.now() - Date.parse(previousAt)) / 1000);
  });
}

export function createMetrics(runtime: Runtime): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  countAppends(runtime, registers);

  function gauge(name: string, help: string, label: string, read: () => Promise<(readonly [string, number])[]>) {
    new Gauge({
      name,
      help,
      labelNames: [label],
      registers,
      async collect() {
        // With the store down, the other metrics matter all the more.
        const values = await read().catch(() => []);
        this.reset();
        for (const [key, value] of values) this.set({ [label]: key }, value);
      },
    });
  }
  gauge('deedgate_projection_lag_seconds', 'Age of the oldest event that an index has not folded', 'projection', () =>
    Promise.all(
      runtime.projections.all.map(
        async (runner) => [runner.projection.name, (await runner.lagMs(runtime.now())) / 1000] as const,
      ),
    ),
  );
  gauge('deedgate_open_actions', 'Actions of the whole gate that are open or unknown', 'status', async () => {
    await runtime.openActions?.caughtUp();
    return runtime.openActions?.countByStatus().map(({ status, count }) => [status, count] as const) ?? [];
  });
  gauge('deedgate_state', '1 if this process is ready, or a halt is in force', 'state', async () => [
    ['ready', Number((await troublesOf(runtime)).length === 0)],
    ['halted', Number((await runtime.control.current()).halts.length > 0)],
  ]);
  return registry;
}
