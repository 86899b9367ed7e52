import { SERVICES } from '@deedgate/contracts';
import { Kafka, logLevel } from 'kafkajs';
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDeskCluster, useBroker } from '../support/cluster/desk';
import { eventually } from '../support/wait';
import { report, startTraffic } from './traffic';

const KILLS = Number(process.env.CHAOS_KILLS ?? 204);

jest.setTimeout(3_600_000);
const broker = useBroker({ own: true });
let gate;
beforeAll(async () => {
  // Slow replies keep effects in flight, so that kills meet them.
  gate = await startDeskCluster(undefined, { brokers: broker.brokers, env: { DEEDGATE_RECOVERY_SWEEPS: 'on' } });
  for (const tool of ['add_tag', 'refund']) gate.receiver.on(tool, () => sleep(randomInt(400), { done: true }));
});
afterAll(() => gate?.close());

/** Runs traffic through a fault, starting once the gate is seen to work. */
async function through(title, fault) {
  const traffic = startTraffic(gate, { callers: 10 });
  await eventually(() => expect(traffic.sent.length).toBeGreaterThan(10), 120_000);
  await fault();
  await gate.ready();
  report(title, await traffic.finish());
}

test('SIGKILL of each service, over and over', () =>
  through(`${KILLS} kills`, async () => {
    // Each service has a killer of its own, so that any of them may be down together.
    await Promise.all(
      SERVICES.map(async (name) => {
        for (let kills = 0; kills < KILLS / SERVICES.length; kills++) {
          await sleep(randomInt(500, 6000));
          await gate.services[name][0].restart();
        }
      }),
    );
  }));

test('SIGSTOP of each service, past its deadlines and its Kafka session', () =>
  through('Pauses', async () => {
    for (const name of SERVICES) {
      gate.services[name][0].pause();
      await sleep(name === 'execution' || name === 'policy' ? 15_000 : 4000);
      gate.services[name][0].resume();
      await sleep(1000);
    }
  }));

test('the broker is killed and comes back, twice', () =>
  through('Broker restarts', async () => {
    for (let n = 0; n < 2; n++) await broker.restart().then(() => sleep(4000));
  }));

test('the topics that carry work are deleted', () =>
  through('Deleted topics', async () => {
    const admin = new Kafka({ brokers: [broker.brokers], logLevel: logLevel.NOTHING }).admin();
    const topics = ['assessments.requested', 'effects.requested'].map(
      (name) => gate.kafkaEnv.DEEDGATE_KAFKA_PREFIX + name,
    );
    await admin.deleteTopics({ topics });
    await eventually(async () => expect(await admin.listTopics()).toEqual(expect.arrayContaining(topics)), 120_000);
    await admin.disconnect();
  }));

test('SIGTERM in the middle of effects leaves none unknown', async () => {
  const [execution] = gate.services.execution;
  const traffic = startTraffic(gate, { callers: 10 });
  for (let n = 0; n < 3; n++) {
    const before = gate.receiver.deliveries.length;
    await eventually(
      () => expect(gate.receiver.deliveries.slice(before).map(({ tool }) => tool)).toContain('refund'),
      120_000,
    );
    expect(await execution.stop()).toBe(0);
    await execution.start();
  }
  const counts = await traffic.finish();
  report('SIGTERM', counts);
  expect(counts).not.toHaveProperty('unknown');
});
