// What the benchmarks of the gate alone share: a gate in a temporary folder, the peers' sink, and their load loop.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { action } from './peers/lib/action.mjs';
import { drive } from './peers/lib/load.mjs';
import { createScope } from './peers/lib/scope.mjs';
import { memory } from './peers/lib/usage.mjs';
import { benchConfig } from './peers/targets/deedgate/rulebook.mjs';
import { as, requestOf, serve } from './peers/targets/deedgate/target.mjs';

/** Runs `measure` on a fresh gate. `change` edits the benchmark's configuration. */
export async function withGate({ rules, change = () => {} }, measure) {
  const dir = mkdtempSync(join(tmpdir(), 'deedgate-bench-'));
  const [world, scope] = [createScope(dir), createScope(dir)];
  let http;
  let next = 0;
  const gate = {
    async start() {
      await scope.close();
      const began = performance.now();
      http = await serve(scope);
      return performance.now() - began;
    },
    get: (who, path) => http.get(path, as(who)),
    /** Submits the peers' action, with other fields if given, and insists on the status that it should reach. */
    async submit(workload, more = () => ({})) {
      const request = requestOf(action(next, workload), next++);
      const reply = await http.post('/v1/actions?wait=55', { ...request, ...more(request, next) }, as('agent'));
      if (reply.status !== (workload === 'auto' ? 'succeeded' : 'awaiting_review')) throw new Error(reply.message);
      return reply;
    },
    post: (who, path, body) => http.post(path, body, as(who)),
    rssMiB: () => Math.round(memory(scope.pids()).rssMiB),
    dir,
  };
  try {
    const port = await world.freePort();
    world.node('sink', new URL('peers/lib/sink.mjs', import.meta.url), { PORT: port });
    const config = benchConfig(`http://127.0.0.1:${port}/effect`, rules);
    change(config);
    writeFileSync(join(dir, 'deedgate.yaml'), JSON.stringify(config, null, 1));
    await gate.start();
    return await measure(gate);
  } finally {
    await scope.close();
    await world.close();
    rmSync(dir, { recursive: true });
  }
}

export const perSecond = async (act, seconds, maxActions = Infinity) =>
  Math.round((await drive(act, { concurrency: 64, seconds, maxActions })).perSecond);

export const medianMs = async (act, seconds = 2) =>
  Number((await drive(act, { concurrency: 1, seconds, maxActions: 1000 })).p50Ms.toFixed(1));
