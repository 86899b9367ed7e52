import { effectFact } from '@deedgate/domain';
import { unique } from '../support/callers';
import { startTestGate } from '../support/gate';
import { eventually } from '../support/wait';

const HOUR = 3_600_000;
let gate;
beforeEach(async () => (gate = await startTestGate()));
afterEach(() => gate.close());

const tag = (more) => gate.submit('add_tag', { tag: 'vip' }, more);
const note = (text = 'Hello', more) => gate.submit('post_note', { text }, more);

test('after a day, a success or a rejection no longer answers a call without a key, but a key still does', async () => {
  const keyed = await tag({ idempotency_key: 'k', user_id: 'bob' });
  await tag();
  await gate.reject(await note());
  gate.travel(23 * HOUR);
  expect([(await tag()).duplicate, (await note()).duplicate]).toEqual([true, true]);
  gate.travel(2 * HOUR);
  expect([(await tag()).duplicate, (await note()).duplicate]).toEqual([false, false]);
  expect((await tag({ idempotency_key: 'k', user_id: 'bob' })).id).toBe(keyed.id);
});

test('another effect on the resource, for another user, also makes a repeat a look-alike', async () => {
  await gate.restart(({ tools }) => (tools.add_tag.resource = "'the board'"));
  const first = await tag();
  await tag({ user_id: 'bob' });
  expect(await tag()).toMatchObject({ status: 'awaiting_review', repeats: first.id });
});

test('a shared taint lasts an hour, and a standing approval as long as it says', async () => {
  await gate.submit('read_inbox', {});
  await gate.post('lead', '/v1/control/standing-approvals', { tool: 'post_note', when: 'true', max: 9, expires: '2h' });
  expect((await note('Tainted')).status).toBe('awaiting_review');
  gate.travel(HOUR);
  expect((await note('Clean')).status).toBe('succeeded');
  gate.travel(HOUR);
  expect((await note('Late')).status).toBe('awaiting_review');
});

test('an approval that expires under a halt does not run', async () => {
  await gate.post('operator', '/v1/control/halt', { reason: 'Incident' });
  const action = await gate.approve(await note(), { wait: 0 });
  await eventually(async () => expect((await gate.look(action)).blocked_by).toBe('halt'));
  gate.travel(25 * HOUR);
  expect((await gate.settled(action)).status).toBe('expired');
  expect(gate.receiver.effectsOf(action)).toEqual([]);
});

test('a new rulebook reaches waiting actions: votes stand where terms do, and a denial applies', async () => {
  await gate.restart(({ tools }) => (tools.post_note.review.quorum = 2));
  const [kept, denied] = [await note('Kept'), await note('Denied')];
  await gate.approve(kept);
  await gate.restart(({ policy }) =>
    policy.denials.push({ id: 'new', tools: ['post_note'], when: "args.text == 'Denied'" }),
  );
  expect((await gate.settled(denied)).denial.code).toBe('denied_by_rule');
  const { effect, reviews } = await gate.approve(kept, { as: 'lead2' });
  expect(effect.result).toBe('succeeded');
  expect(effect.policy_version).not.toBe(reviews[0].policy_version);
});

test('an effect that was approved under an old rulebook is assessed again before it runs', async () => {
  await gate.post('operator', '/v1/control/halt', { reason: 'Incident' });
  const action = await tag({ wait: 0 });
  await eventually(async () => expect((await gate.look(action)).blocked_by).toBe('halt'));
  await gate.restart(({ policy }) => policy.reviews.push({ id: 'new', tools: ['add_tag'], role: 'finance' }));
  await gate.post('operator', '/v1/control/resume');
  await eventually(async () => expect((await gate.look(action)).awaiting_roles).toEqual(['finance']));
  expect(gate.receiver.effectsOf(action)).toEqual([]);
});

test("one agent's waiting reviews are capped, even in a burst", async () => {
  await gate.restart(({ policy }) => (policy.max_waiting = 5));
  const replies = await Promise.all(Array.from({ length: 30 }, () => note(unique())));
  expect(replies.filter(({ status }) => status === 'awaiting_review')).toHaveLength(5);
  expect(replies.filter(({ denial }) => denial?.code === 'too_many_waiting')).toHaveLength(25);
  expect([(await note('Mine', { as: 'other' })).status, (await tag()).status]).toEqual([
    'awaiting_review',
    'succeeded',
  ]);
});

test('a person may call an effect failed after its deadline; a late success overrides that, alerts and counts', async () => {
  const limit = { id: 'tags', tools: ['add_tag'], per: 'user', window: '24h', max: 2 };
  await gate.restart(({ policy }) => policy.limits.push(limit));
  const another = async (more) => (await gate.submit('add_tag', { tag: unique() }, more)).status;
  let release;
  gate.receiver.on('add_tag', () => new Promise((done) => (release = done)));
  const action = await tag({ wait: 0 });
  await eventually(() => expect(release).toBeDefined());

  // The worker that holds the claim stands still, and a replica gives up on it.
  gate.travel(60_000);
  await gate.runtime.actions.update(action.id, 'execution', (state) => [
    effectFact(state, 'unknown', gate.runtime.now()),
  ]);
  expect(
    (await gate.post('lead', `/v1/reviews/${action.id}/resolve`, { result: 'failed', comment: 'Not there.' })).status,
  ).toBe('failed');
  gate.receiver.on('add_tag', () => ({ done: true }));
  expect([await another(), await another({ dry_run: true })]).toEqual(['succeeded', 'previewed']);
  release({ done: true });
  await eventually(async () => expect((await gate.look(action)).status).toBe('succeeded'));
  expect(gate.logs).toContainEqual(expect.objectContaining({ action: action.id, alert: true }));
  expect(await another()).toBe('denied');
  gate.travel(25 * HOUR);
  expect([await another(), await another(), await another()]).toEqual(['succeeded', 'succeeded', 'denied']);
});

test('with 100,000 actions still to run, more are refused and not recorded, until there is room again', async () => {
  const { openActions, store } = gate.runtime;
  const backlog = openActions.backlog.bind(openActions);
  jest.spyOn(openActions, 'backlog').mockImplementation(() => 99_998 + backlog());
  await gate.post('operator', '/v1/control/halt', { reason: 'Incident' });
  const held = [await tag({ wait: 0, user_id: 'a' }), await tag({ wait: 0, user_id: 'b' })];
  for (const action of held) await eventually(async () => expect((await gate.look(action)).blocked_by).toBe('halt'));
  await openActions.caughtUp();
  gate.travel(2000);
  const head = await store.head();
  expect(await tag({ wait: 0 })).toMatchObject({ http: 503, code: 'overloaded' });
  expect(await store.head()).toBe(head);

  await gate.post('operator', '/v1/control/resume');
  for (const action of held) expect((await gate.settled(action)).status).toBe('succeeded');
  await openActions.caughtUp();
  gate.travel(2000);
  expect((await tag()).status).toBe('succeeded');
});
