import { callersOf } from '../callers';
import { deskConfig } from '../desk-config';
import { startKafka } from '../kafka';
import { startReceiver } from '../receiver';
import { startCluster } from '.';

/** A broker for all the tests of a file or `describe`. `options` are those of `startKafka`. */
export function useBroker(options) {
  const broker = {};
  beforeAll(async () => void Object.assign(broker, await startKafka(options)), 600_000);
  afterAll(() => broker.stop?.());
  return broker;
}

/** What `startTestGate` gives, as far as separate processes can. `options` are those of `startCluster`. */
export async function startDeskCluster(change, options) {
  const receiver = await startReceiver();
  try {
    const config = deskConfig(receiver.url);
    await change?.(config);
    const cluster = await startCluster({ ...options, config });
    const close = () => cluster.close().finally(receiver.close);
    return { ...cluster, ...callersOf(() => cluster.url), receiver, config, close };
  } catch (error) {
    await receiver.close();
    throw error;
  }
}
