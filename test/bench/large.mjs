// A gate with a long history and a long queue: node test/bench/large.mjs [--stored 1000000] [--waiting 100000]
// It is filled over HTTP, which takes most of the time and about 8 KB of disk an action.
import { parseArgs } from 'node:util';
import { medianMs, perSecond, withGate } from './gate.mjs';

const options = { stored: { type: 'string', default: '1000000' }, waiting: { type: 'string', default: '100000' } };
const [stored, waiting] = ['stored', 'waiting'].map((name) => Number(parseArgs({ options }).values[name]));
const HOURS = 36_000;
const TURNS = 8;
const setUp = { change: ({ policy }) => (policy.max_waiting = 2 * waiting) };

/** The gates take turns, so that a machine whose speed drifts treats both alike. */
async function throughputs(gates) {
  const rateOf = (gate, seconds) => perSecond(() => gate.submit('auto'), seconds);
  const totals = gates.map(() => 0);
  for (const gate of gates) await rateOf(gate, 8);
  for (let turn = 0; turn < TURNS; turn++)
    for (const [index, gate] of gates.entries()) totals[index] += await rateOf(gate, 3);
  return totals.map((total) => Math.round(total / TURNS));
}

await withGate(setUp, async (gate) => {
  await perSecond(() => gate.submit('reviewed'), HOURS, waiting);
  await perSecond(() => gate.submit('auto'), HOURS, stored - waiting);
  const filledMiB = gate.rssMiB();
  const readyMs = Math.round(await gate.start());
  const { actions } = await gate.get('auditor', '/v1/audit/statistics');
  const [full, empty] = await withGate(setUp, (fresh) => throughputs([gate, fresh]));

  // Each page is one not read before, as the first is for a reviewer who has just arrived.
  let cursor = 0;
  const page = async () => ({ next: cursor } = await gate.get('lead', `/v1/reviews?cursor=${cursor ?? 0}`));
  console.table({
    'actions stored': actions,
    'of them waiting': (await gate.get('lead', '/v1/reviews')).total,
    'actions/s, empty': empty,
    'actions/s, full': full,
    'RSS MiB, once filled': filledMiB,
    'RSS MiB, after a restart and more load': gate.rssMiB(),
    'ms until ready, after a restart': readyMs,
    "ms for the queue's first page": await medianMs(() => gate.get('lead', '/v1/reviews')),
    'ms for a page not read before': await medianMs(page),
    'ms for a filter that matches nothing': await medianMs(() => gate.get('lead', '/v1/reviews?tool=other')),
    "ms for one user's audit trail": await medianMs(() => gate.get('auditor', '/v1/audit/actions?user=user-7')),
  });
});
