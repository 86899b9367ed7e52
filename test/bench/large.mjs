// A gate with a long history and a long queue: node test/bench/large.mjs [--stored 1000000] [--waiting 100000]
// It is filled over HTTP, which takes most of the time and about 7 KB of disk an action.
import { parseArgs } from 'node:util';
import { medianMs, perSecond, withGate } from './gate.mjs';

const options = { stored: { type: 'string', default: '1000000' }, waiting: { type: 'string', default: '100000' } };
const [stored, waiting] = ['stored', 'waiting'].map((name) => Number(parseArgs({ options }).values[name]));
const HOURS = 36_000;

await withGate({ change: ({ policy }) => (policy.max_waiting = 2 * waiting) }, async (gate) => {
  let count = 0;
  const auto = () => (count++, gate.submit('auto'));
  const warmThroughput = () => perSecond(auto, 8).then(() => perSecond(auto, 8));
  const empty = await warmThroughput();
  await perSecond(() => gate.submit('reviewed'), HOURS, waiting);
  if (count + waiting < stored) await perSecond(auto, HOURS, stored - count - waiting);
  const actions = count + waiting;

  const readyMs = Math.round(await gate.start());
  const full = await warmThroughput();
  // Each page is one not read before, as the first is for a reviewer who has just arrived.
  let cursor = 0;
  const page = async (filter = '') =>
    ({ next: cursor } = await gate.get('lead', `/v1/reviews?cursor=${cursor ?? 0}${filter}`));
  console.table({
    'actions stored': actions,
    'of them waiting': (await gate.get('lead', '/v1/reviews')).total,
    'actions/s, empty': empty,
    'actions/s, full': full,
    'RSS MiB': gate.rssMiB(),
    'ms until ready, after a restart': readyMs,
    "ms for the queue's first page": await medianMs(() => gate.get('lead', '/v1/reviews')),
    'ms for a page not read before': await medianMs(page),
    'ms for a filter that matches nothing': await medianMs(() => gate.get('lead', '/v1/reviews?tool=other')),
    "ms for one user's audit trail": await medianMs(() => gate.get('auditor', '/v1/audit/actions?user=user-7')),
  });
});
