import { unique } from '../support/callers';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';

const gate = useGate(({ tools, policy }) => {
  tools.wire = { ...tools.refund, review: { role: 'support-lead', quorum: 2 } };
  tools.hasty_wire = { ...tools.refund, review: { role: 'support-lead', quorum: 2, expires: '1s' } };
  tools.chased_note = {
    ...tools.post_note,
    review: { role: 'support-lead', escalate: { after: '300ms', role: 'finance' } },
  };
  tools.routine_note = tools.post_note;
  policy.grants.push({ id: 'more', agents: ['*'], tools: ['*wire', '*_note'] });
});

const note = (more) => gate.submit('post_note', { text: unique() }, more);
const queueOf = async (who, query = '') =>
  (await gate.get(who, `/v1/reviews?limit=500${query}`)).items.map(({ id }) => id);

test('three waiting calls, approved in reverse order, each run once and get their own result', async () => {
  gate.receiver.on('post_note', ({ payload }) => payload);
  const notes = [await note(), await note(), await note()];
  for (const each of notes.toReversed()) {
    await gate.approve(each);
    expect((await gate.get('agent', `/v1/actions/${each.id}?wait=30`)).result).toEqual(each.payload);
  }
  expect(notes.map((each) => gate.receiver.effectsOf(each).length)).toEqual([1, 1, 1]);
});

test('the queue pages through what waits for the roles of the caller, oldest first', async () => {
  const ids = [];
  for (let n = 0; n < 5; n++) ids.push((await note({ as: 'other' })).id);
  const seen = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await gate.get('lead', `/v1/reviews?agent=other&limit=2${cursor && `&cursor=${cursor}`}`);
    seen.push(...page.items.map(({ id }) => id));
    cursor = page.next;
  }
  expect(seen).toEqual(ids);
  expect(await queueOf('treasurer', '&agent=other')).toEqual([]);
});

test('a decision is refused with a stale digest, without the role, on oneself, and a second time', async () => {
  const action = await note({ user_id: 'lead2' });
  expect(await gate.approve({ ...action, digest: '0'.repeat(64) })).toMatchObject({ http: 409, code: 'stale_digest' });
  expect(await gate.approve(action, { as: 'treasurer' })).toMatchObject({ http: 403, code: 'wrong_role' });
  expect(await gate.approve(action, { as: 'lead2' })).toMatchObject({ http: 403, code: 'own_action' });
  expect(await gate.approve(action, { as: 'agent' })).toMatchObject({ http: 403 });
  await gate.reject(action);
  expect(await gate.approve(action, { as: 'lead3' })).toMatchObject({ http: 409, code: 'already_decided' });

  const { events } = await gate.get('auditor', `/v1/audit/actions/${action.id}`);
  expect(events.filter(({ type }) => type === 'review.refused').map(({ actor }) => actor)).toEqual([
    'person:treasurer',
    'person:lead2',
  ]);
  expect(gate.receiver.effectsOf(action)).toEqual([]);
});

test("a caller's own approval or reversibility counts for nothing", async () => {
  for (const claim of [{ review_id: 'rev_1' }, { reversibility: 'reversible' }, { requested_by: 'lead' }]) {
    expect(await gate.submit('refund', { amount: 1 }, claim)).toMatchObject({
      http: 400,
      errors: [{ field: Object.keys(claim)[0] }],
    });
  }
  const action = await gate.submit('refund', { amount: 1, approved: true, review_id: unique() });
  expect(action.status).toBe('awaiting_review');
});

test('a caller can add a role, and each role must approve', async () => {
  const action = await note({ required_reviewer_role: 'finance' });
  expect((await gate.approve(action)).awaiting_roles).toEqual(['finance']);
  expect(await queueOf('lead')).not.toContain(action.id);
  expect((await gate.approve(action, { as: 'treasurer' })).status).toBe('succeeded');
  expect(await note({ required_reviewer_role: 'nobody' })).toMatchObject({ http: 400 });
});

test('two of three: one rejection wins, and silence expires', async () => {
  const rejected = await gate.submit('wire', { amount: 1 });
  await gate.approve(rejected);
  expect((await gate.reject(rejected, { as: 'lead2' })).status).toBe('rejected');

  const ignored = await gate.submit('hasty_wire', { amount: 1 });
  expect((await gate.settled(ignored)).status).toBe('expired');
  expect(await gate.submit('hasty_wire', { amount: 1 })).toMatchObject({ duplicate: false });
});

test('concurrent approvals run the effect once', async () => {
  const action = await note();
  const replies = await Promise.all(['lead', 'lead2', 'lead3'].map((as) => gate.approve(action, { as })));
  expect(replies.map(({ http }) => http).sort()).toEqual([200, 409, 409]);
  expect(gate.receiver.effectsOf(action)).toHaveLength(1);
});

test('escalation puts it in the queue of another role', async () => {
  const action = await gate.submit('chased_note', { text: unique() });
  await eventually(async () => expect(await queueOf('treasurer')).toContain(action.id));
  expect((await gate.approve(action, { as: 'treasurer' })).status).toBe('succeeded');
});

describe('an edit', () => {
  const edit = (action, payload) =>
    gate.post('lead', `/v1/reviews/${action.id}/edit?wait=30`, { digest: action.digest, payload });

  test('opens a new round, voids earlier votes, and is what runs', async () => {
    const original = await gate.submit('wire', { amount: 900 });
    await gate.approve(original, { as: 'lead2' });
    const edited = await edit(original, { amount: 90 });
    expect(edited).toMatchObject({
      status: 'awaiting_review',
      round: 2,
      original_payload: { amount: 900 },
      counted_reviews: [],
    });
    expect(await gate.approve(original)).toMatchObject({ code: 'stale_digest' });

    await gate.approve(edited);
    await gate.approve(edited, { as: 'lead2', release: true });
    expect(gate.receiver.effectsOf(original)).toMatchObject([{ payload: { amount: 90 } }]);
    expect(await gate.submit('wire', { amount: 900 })).toMatchObject({
      id: original.id,
      duplicate: true,
      message: expect.stringContaining('changed'),
    });
  });

  test('is not a vote, even where the new payload needs no review', async () => {
    const id = unique('T');
    const action = await gate.submit('update_ticket_status', { id, status: 'closed' });
    expect((await edit(action, { id, status: 'pending' })).status).toBe('awaiting_review');
  });

  test('meets the schema and policy again', async () => {
    const id = unique('T');
    const action = await gate.submit('update_ticket_status', { id, status: 'closed' });
    expect(await edit(action, { id })).toMatchObject({ http: 400, detail: expect.stringContaining('status') });
    expect((await edit(action, { id, status: 'lost' })).denial).toMatchObject({ question: 'arguments' });
  });

  test('cannot go on for ever', async () => {
    let action = await note();
    while (action.round < 10) action = await edit(action, { text: unique() });
    expect(await edit(action, { text: 'More' })).toMatchObject({ http: 409, code: 'too_many_rounds' });
  });
});

test("a page of decided actions is filled past other roles' decisions", async () => {
  const ours = [];
  for (const role of ['finance', undefined, undefined, 'finance', undefined, undefined]) {
    const action = await note({ required_reviewer_role: role });
    await gate.reject(action);
    if (role) ours.unshift(action.id);
  }
  const first = await gate.get('treasurer', '/v1/reviews/history?limit=1');
  const second = await gate.get('treasurer', `/v1/reviews/history?limit=1&cursor=${first.next}`);
  expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ours);
  expect(await gate.get('auditor', '/v1/reviews/history?limit=1')).toEqual({ items: [], next: null });
});

describe('a standing approval', () => {
  const grant = (body, as = 'lead') =>
    gate.post(as, '/v1/control/standing-approvals', {
      tool: 'routine_note',
      when: 'true',
      max: 2,
      expires: '1h',
      ...body,
    });
  const routine = (text, more) => gate.submit('routine_note', { text: `${text} ${unique()}` }, more);

  test('is bounded by its condition and count, and ends when it is revoked', async () => {
    const standing = await grant({ when: "args.text.startsWith('Thanks')" });
    expect((await routine('Sorry')).status).toBe('awaiting_review');
    expect((await routine('Thanks', { user_id: 'lead' })).status).toBe('awaiting_review');
    expect((await routine('Thanks', { as: 'proposer', reason: 'Polite' })).status).toBe('awaiting_review');
    const burst = await Promise.all([1, 2, 3, 4].map(() => routine('Thanks')));
    expect(burst.filter(({ status }) => status === 'succeeded').map(({ reviews }) => reviews[0].standing_id)).toEqual([
      standing.id,
      standing.id,
    ]);

    const revoked = await grant({ when: "args.text.startsWith('Bye')" });
    await gate.call('lead2', 'DELETE', `/v1/control/standing-approvals/${revoked.id}`);
    expect((await routine('Bye')).status).toBe('awaiting_review');
  });

  test('is sealed in the log, and shown only to its role, operators and auditors', async () => {
    const when = "args.text == 'For ann@example.com'";
    const { id } = await grant({ when });
    const headers = { authorization: `Bearer ${tokenOf('auditor')}` };
    const stored = await (await fetch(`${gate.url}/v1/audit/export`, { headers })).text();
    expect(stored).toContain(id);
    expect(stored).not.toContain('ann@example.com');
    const shownTo = async (name) =>
      (await gate.get(name, '/v1/control')).standing_approvals.find((each) => each.id === id)?.when;
    const shown = await Promise.all(['lead2', 'operator', 'auditor', 'treasurer'].map(shownTo));
    expect(shown).toEqual([when, when, when, undefined]);
  });

  test('is never for an irreversible tool, nor from someone without the role', async () => {
    expect(await grant({ tool: 'refund' })).toMatchObject({ http: 409, code: 'not_ahead' });
    expect(await grant({}, 'treasurer')).toMatchObject({ http: 403 });
    expect(await grant({ when: 'args.' })).toMatchObject({ http: 400, errors: [{ field: 'when' }] });
  });
});
