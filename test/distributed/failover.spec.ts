import { isOpen } from '@deedgate/contracts';
import pLimit from 'p-limit';
import { caddy } from '../support/cluster';
import { startDeskCluster, useBroker } from '../support/cluster/desk';
import { localKafka } from '../support/kafka';
import { describeWith, docker } from '../support/needs';
import { eventually } from '../support/wait';

const ACTIONS = 1000;
const PATIENCE_MS = 400_000;

const ownBroker = {
  present: () => caddy.present() && (docker.present() || localKafka.present()),
  how: `${caddy.how}, and Docker or ${localKafka.how}`,
};

function limitedCredits({ tools, policy }) {
  tools.credit = { ...tools.add_tag, input: { type: 'object' } };
  policy.grants.push({ id: 'credits', agents: ['*'], tools: ['credit'] });
  policy.limits.push({ id: 'daily', tools: ['credit'], per: 'user', window: '24h', sum: 'args.amount', max: 500 });
}

describeWith(ownBroker, 'two replicas each of policy and execution', () => {
  jest.setTimeout(600_000);
  const broker = useBroker({ own: true });
  let gate;
  beforeAll(async () => {
    // What a killed replica had queued behind a busy connector is taken up by the sweep, as it is by default.
    const env = { DEEDGATE_RECOVERY_SWEEPS: 'on' };
    const options = { brokers: broker.brokers, replicas: { policy: 2, execution: 2 }, env };
    gate = await startDeskCluster(limitedCredits, options);
  });
  afterAll(() => gate?.close());

  test('100 concurrent requests for 10 each, under a limit of 500, admit exactly 50', async () => {
    const assessedBy = async ({ url }) =>
      Number(/_total\{type="action.assessed"\} (\d+)/.exec(await (await fetch(`${url}/metrics`)).text())?.[1] ?? 0);
    const assessed = () => Promise.all(gate.services.policy.map(assessedBy));
    // Wait until the partitions are shared out, so that both replicas are at work.
    let round = 0;
    await eventually(async () => {
      const before = await assessed();
      await Promise.all(Array.from({ length: 10 }, () => gate.submit('remove_tag', { tag: `denied-${round++}` })));
      expect((await assessed()).map((count, n) => count > before[n])).toEqual([true, true]);
    }, PATIENCE_MS);

    const credit = (_, n) => gate.submit('credit', { amount: 10, tag: `credit-${n}` });
    const replies = await Promise.all(Array.from({ length: 100 }, credit));
    expect(replies.filter(({ status }) => status === 'succeeded')).toHaveLength(50);
    expect(replies.filter(({ denial }) => denial?.code === 'limit_exceeded')).toHaveLength(50);
    expect(gate.receiver.deliveries.splice(0)).toHaveLength(50);
  });

  test('1,000 actions settle and none is delivered twice, though one of each is killed and the broker restarts', async () => {
    const { receiver, services } = gate;
    const limit = pLimit(16);
    const submit = (index) =>
      gate.submit('add_tag', { tag: `tag-${index}` }, { user_id: `user-${index % 50}`, wait: 0 });
    const load = (from, to) =>
      Promise.all(Array.from({ length: to - from }, (_, index) => limit(submit, from + index)));
    const delivered = (count) =>
      eventually(() => expect(receiver.deliveries.length).toBeGreaterThan(count), PATIENCE_MS);

    const first = load(0, 500);
    await delivered(100);
    // The receiver holds its replies, so that the replica dies with effects in flight.
    let release;
    const killed = new Promise((resolve) => (release = resolve));
    receiver.on('add_tag', () => killed.then(() => ({ done: true })));
    const second = load(500, 750);
    await delivered(receiver.deliveries.length + 8);
    await Promise.all([services.policy[0].kill(), services.execution[0].kill()]);
    release();
    await delivered(300);
    const [third] = await Promise.all([load(750, ACTIONS), broker.restart()]);
    const accepted = [...(await first), ...(await second), ...third];
    expect(new Set(accepted.map(({ id }) => id)).size).toBe(ACTIONS);

    const settle = (action) =>
      eventually(async () => {
        const { id, status } = await gate.settled(action);
        expect(isOpen(status)).toBe(false);
        return { status, deliveries: receiver.effectsOf({ id }).length };
      }, PATIENCE_MS);
    const outcomes = await Promise.all(accepted.map((action) => limit(settle, action)));
    // What the killed replica had claimed may or may not have arrived, so it is `unknown`, and is not sent again.
    const isRight = ({ status, deliveries }) =>
      status === 'succeeded' ? deliveries === 1 : status === 'unknown' && deliveries <= 1;
    expect(outcomes.filter((outcome) => !isRight(outcome))).toEqual([]);
    expect(new Set(receiver.deliveries.map(({ payload }) => payload.tag)).size).toBe(receiver.deliveries.length);
    expect(outcomes.slice(750).map(({ status }) => status)).toEqual(Array(250).fill('succeeded'));
    await gate.ready();
  });
});
