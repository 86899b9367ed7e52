import { awaitsPerson, isOpen } from '@deedgate/contracts';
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

/** On a busy machine a burst can outlast one `?wait`, so unless a test names its wait, `submit` waits on. */
function patientCallersOf(url) {
  const callers = callersOf(() => url);
  const isMoving = ({ id, status }) => id && isOpen(status) && !awaitsPerson(status);
  async function submit(tool, payload, options = {}) {
    let action = await callers.submit(tool, payload, options);
    while (options.wait === undefined && isMoving(action)) {
      const later = await callers.get(options.as ?? 'agent', `/v1/actions/${action.id}?wait=5`);
      action = Object.assign(later, { duplicate: action.duplicate });
    }
    return action;
  }
  return { ...callers, submit };
}

/** What `startTestGate` gives, as far as separate processes can. `options` are those of `startCluster`. */
export async function startDeskCluster(change, options) {
  const receiver = await startReceiver();
  try {
    const config = deskConfig(receiver.url);
    await change?.(config);
    const cluster = await startCluster({ ...options, config });
    const close = () => cluster.close().finally(receiver.close);
    return { ...cluster, ...patientCallersOf(cluster.url), receiver, config, close };
  } catch (error) {
    await receiver.close();
    throw error;
  }
}
