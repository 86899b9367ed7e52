import { once } from 'node:events';
import { join } from 'node:path';
import { launchBroker } from '../../../../../infra/kafka/broker.mjs';
import { deedgateTarget, serve } from '../deedgate/target.mjs';

const SERVICES = ['intake', 'policy', 'review', 'execution', 'audit', 'relay'];

let broker;

/** Six processes on one SQLite file. The broker counts towards their CPU and memory. */
const target = deedgateTarget('deedgate-kafka', async (context) => {
  const port = await context.freePort();
  broker = await launchBroker({ port, folder: join(context.dir, 'kafka') });
  const env = { DEEDGATE_KAFKA_BROKERS: `127.0.0.1:${port}` };
  return Object.fromEntries(await Promise.all(SERVICES.map(async (name) => [name, await serve(context, [name], env)])));
});

export default {
  name: target.name,
  start: target.start,
  auto: target.auto,
  reviewed: target.reviewed,
  get pids() {
    return [...target.pids, broker.pid];
  },
  stop: () => target.stop().finally(() => broker?.kill('SIGKILL') && once(broker, 'exit')),
};
