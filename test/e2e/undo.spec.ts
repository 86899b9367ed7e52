import { unique } from '../support/callers';
import { useGate } from '../support/gate';

const gate = useGate();
const undo = (action, as = 'lead') => gate.post(as, `/v1/actions/${action.id}/undo?wait=30`);
const setStatus = (id, status, more) => gate.submit('update_ticket_status', { id, status }, more);

test('a rollback restores the state before, once, as the action that the EffectRecord named', async () => {
  const id = unique('T');
  const effect = await setStatus(id, 'pending');
  const rollback = await undo(effect);
  expect(rollback).toMatchObject({
    id: effect.effect.rollback_ref,
    status: 'succeeded',
    undoes: effect.id,
    reviews: [{ reviewer_id: 'lead' }],
  });
  expect(gate.receiver.ticket(id).status).toBe('open');
  expect(await gate.look(effect)).toMatchObject({ status: 'undone', undone_by: rollback.id });
  expect(await undo(effect, 'operator')).toMatchObject({ id: rollback.id, duplicate: true });
  expect(gate.receiver.effectsOf(rollback)).toHaveLength(1);
});

test('a rollback is refused while the resource differs from how the effect left it', async () => {
  const id = unique('T');
  const effect = await setStatus(id, 'pending');
  gate.receiver.ticket(id).status = 'closed';
  expect((await undo(effect)).denial).toMatchObject({ question: 'resource', code: 'changed_since_effect' });
  expect(gate.receiver.ticket(id).status).toBe('closed');
  gate.receiver.ticket(id).status = 'pending';
  expect((await undo(effect)).status).toBe('succeeded');
});

test('an undo needs no grant, but a denial still stops it', async () => {
  expect(await undo(await gate.submit('add_tag', { tag: unique() }))).toMatchObject({
    action_type: 'remove_tag',
    status: 'succeeded',
  });
  const id = unique('T');
  const effect = await setStatus(id, 'pending');
  gate.receiver.ticket(id).hold = true;
  expect((await undo(effect)).denial).toMatchObject({ code: 'denied_by_rule' });
});

test('only its reviewers and operators undo, and only what succeeded and can be undone', async () => {
  const effect = await gate.submit('add_tag', { tag: unique() });
  for (const who of ['agent', 'treasurer', 'auditor']) expect((await undo(effect, who)).http).toBe(403);
  const refund = await gate.submit('refund', { amount: 1, order: unique() });
  expect(await undo(refund)).toMatchObject({ http: 409, code: 'not_undoable' });
  await gate.approve(refund, { release: true });
  expect(await undo(refund)).toMatchObject({ http: 409, detail: expect.stringContaining('irreversible') });
});

test('the person acted for undoes only what needed nobody else', async () => {
  const id = unique('T');
  gate.receiver.ticket(id).owner = 'lead';
  expect((await undo(await setStatus(id, 'pending', { user_id: 'lead' }))).status).toBe('succeeded');
  const run_id = unique('run');
  const reviewed = await gate.approve(await setStatus(id, 'closed', { user_id: 'lead', run_id }), { as: 'lead2' });
  expect(await undo(reviewed)).toMatchObject({ http: 403, code: 'own_action' });
  const { stopped_at: asked } = await gate.post('agent', `/v1/runs/${run_id}/undo`);
  expect(await gate.approve(asked)).toMatchObject({ http: 403, code: 'own_action' });
  expect((await gate.approve(asked, { as: 'lead2' })).status).toBe('succeeded');
});

test('a manual undo is a task in the queue, which a person resolves', async () => {
  const effect = await gate.approve(await gate.submit('post_note', { text: unique() }));
  const task = await undo(effect);
  expect(task).toMatchObject({
    id: effect.effect.compensation_ref,
    status: 'awaiting_review',
    task: 'Post a correction.',
  });
  expect((await gate.get('lead2', '/v1/reviews?limit=500')).items.map(({ id }) => id)).toContain(task.id);
  await gate.post('lead2', `/v1/reviews/${task.id}/resolve?wait=30`, { result: 'succeeded', comment: 'Posted.' });
  expect((await gate.look(effect)).status).toBe('undone');
});

describe('undoing a run', () => {
  async function runOfFour() {
    const [run_id, id] = [unique('run'), unique('T')];
    const first = await setStatus(id, 'pending', { run_id });
    const refund = await gate.approve(await gate.submit('refund', { amount: 1, id }, { run_id }), { release: true });
    const tag = await gate.submit('add_tag', { tag: id }, { run_id });
    const last = await gate.approve(await setStatus(id, 'closed', { run_id }));
    return { id, first, refund, tag, last, undoAs: (who) => gate.post(who, `/v1/runs/${run_id}/undo`) };
  }

  test('goes last first, stops at a failure, reports what cannot be undone, and can go on', async () => {
    const { id, first, refund, tag, last, undoAs } = await runOfFour();
    gate.receiver.on('remove_tag', (_, response) => response.writeHead(400).end());
    expect(await undoAs('lead')).toMatchObject({
      complete: false,
      undone: [last.id],
      stopped_at: { undoes: tag.id, status: 'failed' },
      cannot_undo: [{ action_id: refund.id }],
      remaining: [tag.id, first.id],
    });
    expect(gate.receiver.ticket(id).status).toBe('pending');

    gate.receiver.reset();
    expect(await undoAs('lead')).toMatchObject({ complete: true, undone: [last.id, tag.id, first.id], remaining: [] });
    expect(gate.receiver.ticket(id).status).toBe('open');
  });

  test("at the agent's request waits for a person, and shows the agent no observed state", async () => {
    const { id, undoAs } = await runOfFour();
    const { stopped_at } = await undoAs('agent');
    expect(stopped_at).toMatchObject({ status: 'awaiting_review' });
    expect(stopped_at.payload).toEqual({});
    expect(gate.receiver.ticket(id).status).toBe('closed');
    expect((await gate.approve(stopped_at)).result).toMatchObject({ status: 'pending' });
    expect(gate.receiver.ticket(id).status).toBe('pending');
    expect(await gate.get('agent', `/v1/actions/${stopped_at.id}`)).not.toHaveProperty('result');
  });
});
