import { underLoad } from '../gate.mjs';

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

const suite = (setUp, acts) => ({
  ...setUp,
  cases: Object.fromEntries(
    Object.entries(acts).map(([name, act]) => [`HTTP: ${name}`, (gate) => underLoad(gate, () => act(gate))]),
  ),
});

export const http = [
  suite(
    { change: readable },
    {
      'payload of 100 B': withNote(0),
      'no idempotency key': submit(() => ({ idempotency_key: undefined })),
      'one hot user': submit(() => ({ user_id: 'hot' })),
      'runs of 200 steps': inRuns(200),
      'a read': submit(() => ({ action_type: 'look' })),
      'an effect and its undo': async (gate) =>
        gate.post('lead', `/v1/actions/${(await gate.submit('auto')).id}/undo?wait=55`, {}),
      'payload of 25 KB': withNote(25_000),
      'payload of 256 KB, one text': withNote(256 * 1024),
      'payload of 256 KB, 5,500 objects': withItems(5500),
    },
  ),
  suite({ rules: 10 }, { '10 rules': submit() }),
  suite({ rules: 1000 }, { '1,000 rules': submit() }),
  suite({ rules: 1000, change: allRulesApply }, { '1,000 rules, 900 of them evaluated': submit() }),
  suite({ change: (config) => (config.runs = { max_steps: 2000 }) }, { 'runs of 2,000 steps': inRuns(2000) }),
  suite({ change: limitPer('user') }, { 'a limit for each user': submit() }),
  suite({ change: limitPer('agent') }, { 'one hot limit': submit() }),
  suite(
    { change: observed },
    {
      observe: submit(),
      'observe, one hot resource': submit(({ payload }) => ({ payload: { ...payload, order: 'hot' } })),
    },
  ),
];
