// What the benchmarks of the gate alone share: a gate in a temporary folder, the peers' sink, and their load loop.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchBroker } from '../../infra/kafka/broker.mjs';
import { action } from './peers/lib/action.mjs';
import { drive } from './peers/lib/load.mjs';
import { createScope } from './peers/lib/scope.mjs';
import { memory } from './peers/lib/usage.mjs';
import { benchConfig } from './peers/targets/deedgate/rulebook.mjs';
import { as, requestOf, serve } from './peers/targets/deedgate/target.mjs';

export const CALLERS = 64;

/** Runs `measure` on a fresh gate. `change` edits the benchmark's configuration, and `broker` puts it on Kafka. */
export async function withGate({ rules, change = () => {}, broker }, measure) {
  const dir = mkdtempSync(join(tmpdir(), 'deedgate-bench-'));
  const [world, scope] = [createScope(dir), createScope(dir)];
  const owned = [];
  let http;
  let kafka;
  let next = 0;
  const gate = {
    async start() {
      await scope.close();
      const began = performance.now();
      http = await serve(scope, [], gate.env);
      gate.url = http.origin;
      return performance.now() - began;
    },
    get: (who, path) => http.get(path, as(who)),
    /** The peers' action, never the same twice, and with a note of so many bytes if given. */
    request(workload, bytes) {
      const request = requestOf(action(next, workload), next++);
      if (bytes) request.payload.note = 'x'.repeat(bytes);
      return request;
    },
    /** Submits the peers' action, with other fields if given, and insists on the status that it should reach. */
    async submit(workload, more = () => ({})) {
      const request = gate.request(workload);
      const reply = await http.post('/v1/actions?wait=55', { ...request, ...more(request, next) }, as('agent'));
      if (reply.status !== (workload === 'auto' ? 'succeeded' : 'awaiting_review')) throw new Error(reply.message);
      return reply;
    },
    post: (who, path, body) => http.post(path, body, as(who)),
    rssMiB: () => Math.round(memory(scope.pids()).rssMiB),
    /** Closes a client before the gate stops. */
    own: (client) => (owned.push(client), client),
    env: {},
    dir,
  };
  try {
    const port = await world.freePort();
    world.node('sink', new URL('peers/lib/sink.mjs', import.meta.url), { PORT: port });
    const config = benchConfig(`http://127.0.0.1:${port}/effect`, rules);
    change(config, dir);
    if (broker) {
      const port = await world.freePort();
      kafka = await launchBroker({ port, folder: join(dir, 'kafka') });
      gate.env.DEEDGATE_KAFKA_BROKERS = `127.0.0.1:${port}`;
    }
    writeFileSync(join(dir, 'deedgate.yaml'), JSON.stringify(config, null, 1));
    await gate.start();
    return await measure(gate);
  } finally {
    await Promise.allSettled(owned.map((client) => client.close()));
    await scope.close();
    await world.close();
    if (kafka?.kill('SIGKILL')) await once(kafka, 'exit');
    rmSync(dir, { recursive: true });
  }
}

export const perSecond = async (act, seconds, maxActions = Infinity) =>
  Math.round((await drive(act, { concurrency: CALLERS, seconds, maxActions })).perSecond);

export const medianMs = async (act, seconds = 2, maxActions = 1000) =>
  Number((await drive(act, { concurrency: 1, seconds, maxActions })).p50Ms.toFixed(1));

export const alone = async (act, times) => ({ 'median ms, one caller': await medianMs(act, 1, times) });

/** A gate's first case also warms it up. */
export async function underLoad(gate, act) {
  await perSecond(act, gate.warm ? 0.5 : 3);
  gate.warm = true;
  return { [`/s, ${CALLERS} callers`]: await perSecond(act, 1.5), ...(await alone(act, 200)) };
}
