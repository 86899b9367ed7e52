// Each feature over HTTP, at the usual size and far above it: node test/bench/wide.mjs [WORD…]
import { medianMs, perSecond, withGate } from './gate.mjs';

const REFUND = 'payments.refund';
const READ = { connector: 'sink', risk: 'internal-read' };
const submit = (more) => (gate) => gate.submit('auto', more);
const withNote = (bytes) => submit(({ payload }) => ({ payload: { ...payload, note: 'x'.repeat(bytes) } }));
const withItems = (count) => {
  const items = Array.from({ length: count }, (_, n) => ({ sku: `sku-${n}`, quantity: n % 9, price: n / 4 }));
  return submit(({ payload }) => ({ payload: { ...payload, items } }));
};
const inRuns = (steps) => submit((_, n) => ({ run_id: `run-${Math.floor(n / steps)}` }));
const limitPer =
  (per) =>
  ({ policy }) =>
    (policy.limits = [{ id: 'sum', tools: [REFUND], per, window: '24h', sum: 'args.amount', max: 1e12 }]);
const allRulesApply = ({ policy }) => [...policy.denials, ...policy.reviews].forEach((rule) => (rule.tools = [REFUND]));

function observed({ tools }) {
  tools.look = READ;
  tools[REFUND] = { ...tools[REFUND], observe: { tool: 'look', args: { order: 'args.order' }, watch: ['state'] } };
}

function readable({ tools, policy }) {
  tools.look = READ;
  policy.grants.push({ id: 'look', agents: ['*'], tools: ['look'] });
}

const CASES = {
  'payload of 100 B': [{}, withNote(0)],
  'payload of 25 KB': [{}, withNote(25_000)],
  'payload of 256 KB, one text': [{}, withNote(256 * 1024)],
  'payload of 256 KB, 5,500 objects': [{}, withItems(5500)],
  '10 rules': [{ rules: 10 }, submit()],
  '1,000 rules': [{ rules: 1000 }, submit()],
  '1,000 rules, 900 of them evaluated': [{ rules: 1000, change: allRulesApply }, submit()],
  'no idempotency key': [{}, submit(() => ({ idempotency_key: undefined }))],
  'runs of 200 steps': [{}, inRuns(200)],
  'runs of 2,000 steps': [{ change: (config) => (config.runs = { max_steps: 2000 }) }, inRuns(2000)],
  'one hot user': [{}, submit(() => ({ user_id: 'hot' }))],
  'a limit for each user': [{ change: limitPer('user') }, submit()],
  'one hot limit': [{ change: limitPer('agent') }, submit()],
  'a read': [{ change: readable }, submit(() => ({ action_type: 'look' }))],
  observe: [{ change: observed }, submit()],
  'observe, one hot resource': [
    { change: observed },
    submit(({ payload }) => ({ payload: { ...payload, order: 'hot' } })),
  ],
  'an effect and its undo': [
    {},
    async (gate) => gate.post('lead', `/v1/actions/${(await gate.submit('auto')).id}/undo?wait=55`, {}),
  ],
};

const words = process.argv.slice(2);
const rows = {};
for (const [name, [setUp, act]] of Object.entries(CASES)) {
  if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
  rows[name] = await withGate(setUp, async (gate) => {
    await perSecond(() => act(gate), 4);
    return {
      '/s, 64 callers': await perSecond(() => act(gate), 2),
      'median ms, one caller': await medianMs(() => act(gate), 1),
      'RSS MiB': gate.rssMiB(),
    };
  });
}
console.table(rows);
