import { unique } from '../support/callers';
import { useGate } from '../support/gate';

const gate = useGate();

/** The same call each time that it is made, for a user of its own. */
function sameCall(tool, payload, more = {}) {
  const user_id = unique('user');
  return Object.assign((extra = {}) => gate.submit(tool, payload, { user_id, ...more, ...extra }), { user_id });
}

describe.each([
  ['with a key', () => ({ idempotency_key: unique() })],
  ['without a key', () => ({})],
])('100 identical concurrent requests %s', (_, key) => {
  test('give one action and one delivery', async () => {
    const send = sameCall('add_tag', { tag: 'vip' }, key());
    const replies = await Promise.all(Array.from({ length: 100 }, () => send()));
    expect(new Set(replies.map(({ id, status }) => `${id} ${status}`))).toEqual(
      new Set([`${replies[0].id} succeeded`]),
    );
    expect(replies.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
    expect(gate.receiver.deliveries.filter(({ user_id }) => user_id === send.user_id)).toHaveLength(1);
  });
});

describe('with a key', () => {
  test('other content is a conflict, and another agent has keys of its own', async () => {
    const idempotency_key = unique();
    const first = await gate.submit('add_tag', { tag: 'a' }, { idempotency_key });
    expect(await gate.submit('add_tag', { tag: 'b' }, { idempotency_key })).toMatchObject({
      http: 409,
      code: 'idempotency_key_reused',
    });
    expect(await gate.submit('add_tag', { tag: 'a' }, { idempotency_key, user_id: 'bob' })).toMatchObject({
      http: 409,
    });
    const others = await gate.submit('add_tag', { tag: 'a' }, { idempotency_key, as: 'other' });
    expect(others.effect.idempotency_key).not.toBe(first.effect.idempotency_key);
  });

  test('a failed action stays the answer', async () => {
    gate.receiver.on('add_tag', () => ({ error: 'No such tag' }));
    const send = sameCall('add_tag', { tag: 'a' }, { idempotency_key: unique() });
    const { id } = await send();
    expect(await send()).toMatchObject({ id, status: 'failed', duplicate: true });
  });
});

describe('without a key', () => {
  test('an open action is the answer, across runs and whatever the order of the arguments', async () => {
    const user_id = unique();
    const { id } = await gate.submit('refund', { amount: 5, order: 'A' }, { user_id, run_id: unique() });
    const again = await gate.submit('refund', { order: 'A', amount: 5 }, { user_id, run_id: unique() });
    expect(again).toMatchObject({ id, duplicate: true, http: 202 });
  });

  test('a refund that timed out and is planned afresh comes back as the unknown action', async () => {
    gate.receiver.on('refund', (_, response) => response.destroy());
    const send = sameCall('refund', { amount: 5 });
    const first = await gate.approve(await send(), { release: true });
    expect(await send()).toMatchObject({ id: first.id, status: 'unknown', duplicate: true });
    expect(gate.receiver.effectsOf(first)).toHaveLength(1);
  });

  test('a rejection is given again, with its reason, and nobody is asked again', async () => {
    const send = sameCall('post_note', { text: 'Hello' });
    const { id } = await gate.reject(await send(), { comment: 'Too curt.' });
    expect(await send()).toMatchObject({
      id,
      status: 'rejected',
      duplicate: true,
      message: expect.stringContaining('Too curt.'),
    });
  });

  test.each([
    ['denied', (send) => send({ evidence_refs: [] })],
    [
      'cancelled',
      async (send) =>
        gate.post('agent', `/v1/actions/${(await send({ required_reviewer_role: 'finance' })).id}/cancel`),
    ],
    [
      'failed',
      (send) => {
        gate.receiver.on('add_tag', (_, response) => response.writeHead(422).end());
        return send().finally(gate.receiver.reset);
      },
    ],
    [
      'undone',
      async (send) => {
        const action = await send();
        await gate.post('lead', `/v1/actions/${action.id}/undo?wait=30`);
        return gate.look(action);
      },
    ],
  ])('after one that was %s, the call is new', async (status, make) => {
    const send = sameCall('add_tag', { tag: 'vip' });
    expect((await make(send)).status).toBe(status);
    expect(await send()).toMatchObject({ status: 'succeeded', duplicate: false });
  });

  test('a repeatable tool runs again, in every generation', async () => {
    const id = unique('T');
    const ids = new Set();
    for (let n = 0; n < 9; n++) ids.add((await gate.submit('update_ticket_status', { id, status: 'pending' })).id);
    expect(ids.size).toBe(9);
  });

  test('a success is the answer until another effect follows it; then a person sees both', async () => {
    const send = sameCall('add_tag', { tag: 'vip' });
    const first = await send();
    await gate.submit('add_tag', { tag: 'vip' }, { user_id: unique() });
    expect(await send()).toMatchObject({ id: first.id, duplicate: true });

    await gate.submit('add_tag', { tag: 'other' }, { user_id: send.user_id });
    const lookAlike = await send();
    expect(lookAlike).toMatchObject({ status: 'awaiting_review', repeats: first.id, duplicate: false });
    expect((await gate.get('lead', `/v1/reviews/${lookAlike.id}/context`)).repeats.id).toBe(first.id);

    await gate.post('agent', `/v1/actions/${lookAlike.id}/cancel`);
    expect(await send()).toMatchObject({ status: 'awaiting_review', repeats: first.id, duplicate: false });
  });

  test('other arguments on resume are a new action, and the stored payload is what runs', async () => {
    const user_id = unique();
    const first = await gate.submit('refund', { amount: 5 }, { user_id });
    const second = await gate.submit('refund', { amount: 50 }, { user_id });
    await gate.approve(first, { release: true });
    expect(gate.receiver.effectsOf(first)).toMatchObject([{ payload: { amount: 5 } }]);
    expect((await gate.look(second)).status).toBe('awaiting_review');
  });
});
