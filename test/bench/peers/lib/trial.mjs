import { mkdirSync } from 'node:fs';
import { action, key } from './action.mjs';
import { createScope } from './scope.mjs';

let stopCurrent = async () => {};
export const abortTrial = () => stopCurrent();

function checkExactlyOnce(expected, counts) {
  const keys = new Set(expected);
  const problems = Object.entries({
    missing: expected.filter((k) => !counts.has(k)).length,
    repeated: [...counts.values()].filter((n) => n > 1).length,
    unexpected: [...counts.keys()].filter((k) => !keys.has(k)).length,
    'shared between actions': expected.length - keys.size,
  }).filter(([, n]) => n > 0);
  if (problems.length > 0) {
    const summary = problems.map(([kind, n]) => `${n} ${kind}`).join(', ');
    throw new Error(`not exactly once over ${expected.length} actions: keys ${summary}`);
  }
}

/** One workload on a freshly started target with its own sink and an empty data directory. */
export async function trial(target, workload, dir, measure) {
  mkdirSync(dir, { recursive: true });
  const harness = createScope(dir);
  const scope = createScope(dir);
  const expected = [];
  let next = 0;

  async function act() {
    const i = next++;
    const ownKey = await target[workload](i);
    expected.push(typeof ownKey === 'string' ? ownKey : key(i));
  }

  let stopped;
  const stopTarget = () => (stopped ??= (async () => target.stop())().finally(scope.close));
  stopCurrent = () =>
    stopTarget()
      .catch(() => {})
      .finally(harness.close);

  try {
    const port = await harness.freePort();
    const sink = harness.client(port);
    harness.node('sink', new URL('sink.mjs', import.meta.url), { PORT: port });
    await harness.waitFor(() => sink.get('/'));

    await target.start({ ...scope, sinkUrl: `http://127.0.0.1:${port}/effect`, action, key });
    const figures = await measure({ act, pids: target.pids, sink, dir });
    await stopTarget(); // First, so that a late repeat is counted too.

    checkExactlyOnce(expected, new Map(await sink.get('/counts')));
    return { ...figures, deliveredOnce: expected.length };
  } finally {
    await stopCurrent();
  }
}
