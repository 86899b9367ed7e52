import { SERVICES } from '@deedgate/contracts';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGate } from '../../services/cli/src/server/start-gate';
import { useBroker } from '../support/cluster/desk';
import { startTestGate } from '../support/gate';
import { kafka } from '../support/kafka';
import { describeWith } from '../support/needs';
import { eventually } from '../support/wait';

describeWith(kafka, 'two whole gates on one store, over Kafka', () => {
  jest.setTimeout(300_000);
  const broker = useBroker();
  let gate, twin;
  beforeAll(async () => {
    const env = { DEEDGATE_KAFKA_BROKERS: broker.brokers, DEEDGATE_KAFKA_PREFIX: `${randomUUID()}.` };
    gate = await startTestGate(undefined, { env });
    const { config, dataDir, log } = gate.runtime;
    twin = await startGate({
      config,
      services: SERVICES,
      dataDir,
      port: 0,
      host: '127.0.0.1',
      env: gate.runtime.env,
      log,
    });
    await eventually(
      () => expect([gate, twin].map(({ runtime }) => runtime.bus.trouble() ?? 'ready')).toEqual(['ready', 'ready']),
      120_000,
    );
  });
  afterAll(async () => {
    await twin?.close();
    await gate?.close();
  });

  test('a slow read is made by only one of them', async () => {
    const asked = [];
    gate.receiver.on('get_ticket', ({ payload }) => (asked.push(payload.id), sleep(500, { owner: 'ann' })));
    const ids = Array.from({ length: 12 }, (_, n) => `T-${n}`);
    const reads = await Promise.all(ids.map((id) => gate.submit('get_ticket', { id }, { wait: 55 })));
    expect(reads.map(({ status }) => status)).toEqual(ids.map(() => 'succeeded'));
    expect(asked.sort()).toEqual(ids.sort());
  });
});
