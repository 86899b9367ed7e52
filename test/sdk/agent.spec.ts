import { AgentClient } from '@deedgate/sdk';
import { eventually } from '../support/wait';
import { useShop } from './shop';

const shop = useShop();
const note = (text) => ({ id: shop.order, note: text });
const refund = (more = {}) => ({ id: shop.order, amount: 5, ...more });
const trace = (run, expected) =>
  eventually(async () => expect(await shop.gate.auditor('auditor').trace(run.id)).toMatchObject(expected));

test("an effect cites the run's reads and support results, or else the run", async () => {
  const run = shop.run();
  expect((await run.perform('set_note', note('a'))).evidence_refs).toEqual([`run:${run.id}`]);
  const read = await run.read('orders.get', { id: shop.order });
  expect((await run.read('orders.get', {})).status).toBe('denied');
  const summary = await run.support({ summary: 'It came broken.', confidence: 'high' });
  const effect = await shop.run({ id: run.id }).perform('set_note', note('b'), { evidence_refs: ['mail:7'] });
  expect(effect).toMatchObject({ status: 'succeeded', evidence_refs: [read.id, summary.id, 'mail:7'] });
});

test('a traced run reports its answer, or that it threw', async () => {
  const [good, bad] = [shop.run({ model: 'm', input: 'Help.' }), shop.run()];
  await good.traced(async (run) => (await run.read('orders.get', { id: shop.order })).result);
  await trace(good, { model: 'm', input: 'Help.', final_answer: note(''), stop_reason: 'completed' });
  const work = (run) => run.read('orders.get', { id: shop.order }).then(() => Promise.reject(new Error('No model')));
  await expect(bad.traced(work)).rejects.toThrow('No model');
  await trace(bad, { stop_reason: 'error' });
});

test('a submission whose reply is lost is sent again, and makes one action', async () => {
  const replies = [];
  const lossy = async (url, init) => {
    const response = await fetch(url, init);
    if (replies.push(await response.clone().json()) === 1) throw new Error('reset');
    return response;
  };
  const agent = new AgentClient({ url: shop.gate.url, token: shop.gate.token('bot'), fetch: lossy });
  const action = await agent.run({ user: shop.user }).request('refund', refund());
  expect(action).toMatchObject({ id: replies[0].id, duplicate: true, status: 'awaiting_review' });
  await shop.waiting(1);
});

test('a wait outlasts a restart of the gate, and a late click learns the true status', async () => {
  const outcome = shop.run().perform('refund', refund());
  const [seen] = await shop.waiting(1);
  await shop.gate.restart();
  await shop.lead.approve(seen);
  expect((await outcome).status).toBe('succeeded');
  await expect(shop.lead.reject(seen)).rejects.toMatchObject({ status: 409 });
  expect(shop.writes).toHaveLength(1);
});

test('aborting a wait leaves the action open; cancelling the run ends it', async () => {
  const [run, stop] = [shop.run(), new AbortController()];
  const outcome = run.perform('refund', refund(), { signal: stop.signal });
  const [{ id }] = await shop.waiting(1);
  stop.abort('enough');
  await expect(outcome).rejects.toBe('enough');
  expect((await run.agent.get(id)).status).toBe('awaiting_review');
  await run.cancel();
  expect((await run.agent.settled(id)).status).toBe('cancelled');
});

test.each([
  ['gone', 'failed', 0],
  ['crash', 'unknown', 1],
])('a function that throws for the order %s leaves the effect %s', async (id, status, writes) => {
  const action = await shop.run().request('refund', refund({ id }));
  expect((await shop.lead.approve(await shop.lead.get(action.id), { wait: 30 })).status).toBe(status);
  expect(shop.writes).toHaveLength(writes);
});

test.each([{ review_id: 'rev_1' }, { reversibility: 'reversible' }, { approved: true }])(
  "the caller's own %j counts for nothing",
  async (claim) => {
    await expect(shop.run().request('refund', refund(), claim)).rejects.toMatchObject({
      status: 400,
      problem: { errors: [{ field: Object.keys(claim)[0] }] },
    });
    expect(shop.writes).toEqual([]);
  },
);

test('a NUL is kept, and half an emoji is refused by name', async () => {
  const run = shop.run();
  expect((await run.perform('set_note', note('a\0b'))).result).toEqual({ done: note('a\0b') });
  await expect(run.perform('set_note', note('\ud83d'))).rejects.toThrow('payload.note');
});

test('a change of the target during the wait brings the request back, and the old digest is refused', async () => {
  const { id } = await shop.run().request('set_note', note('vip'));
  const seen = await shop.lead.get(id);
  shop.notes.set(shop.order, 'changed meanwhile');
  await shop.lead.approve(seen);
  await eventually(async () =>
    expect(await shop.lead.get(id)).toMatchObject({ status: 'awaiting_review', before: note('changed meanwhile') }),
  );
  await expect(shop.lead.approve(seen)).rejects.toMatchObject({ status: 409 });
  expect(shop.writes).toEqual([]);
});

test('a reviewer pages through the queue, and an auditor reads the trail', async () => {
  const run = shop.run();
  const ids = [];
  for (const amount of [1, 2, 3]) ids.push((await run.request('refund', refund({ amount }))).id);
  await shop.waiting(3);
  const listed = async (actions) => {
    const own = [];
    for await (const { id, user_id } of actions) if (user_id === shop.user) own.push(id);
    return own;
  };
  expect(await listed(shop.lead.queue({ limit: 1 }))).toEqual(ids);

  const auditor = shop.gate.auditor('auditor');
  await eventually(async () => expect(await listed(auditor.search({ user: shop.user }))).toEqual(ids.toReversed()));
  expect((await auditor.history(ids[0])).events.length).toBeGreaterThan(1);
  expect((await auditor.explain(ids[0])).action.id).toBe(ids[0]);
  expect((await auditor.checkpoint()).size).toBeGreaterThan(3);
  expect(await (await auditor.export()).text()).toContain(ids[0].slice('act_'.length));
});

test('the test gate reports a configuration error', async () => {
  const { startGate } = await shop.built.load('dist/sdk/testing.js');
  await expect(startGate({ config: 'agents: { bot: { boundry: effect-bearing } }' })).rejects.toThrow('boundry');
});
