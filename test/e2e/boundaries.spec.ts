import { unique } from '../support/callers';
import { useGate } from '../support/gate';

const gate = useGate();
const summary = { summary: 'The customer confirmed the fix.', suggestions: ['Close it'], confidence: 'high' };

describe('support-only', () => {
  test('a support result is recorded, and resolves as evidence for a reviewer', async () => {
    const result = await gate.submit('support_result', summary, { as: 'summariser', evidence_refs: [] });
    expect(result).toMatchObject({ http: 200, status: 'recorded', boundary: 'support-only', gate_level: null });

    const note = await gate.submit('post_note', { text: unique() }, { evidence_refs: [result.id, 'ticket_9'] });
    const { evidence } = await gate.get('lead', `/v1/actions/${note.id}`);
    expect(evidence).toMatchObject([{ ref: result.id, payload: summary }, { ref: 'ticket_9' }]);
  });

  test("citing another agent's action for another user does not open it to the citer's reviewers", async () => {
    const read = (as, user_id) => gate.submit('get_ticket', { id: 'T-1' }, { as, user_id });
    const cited = [
      await read('other', 'bob'),
      await read('other', 'ann'),
      await read('agent', 'bob'),
      await gate.submit('support_result', summary, { as: 'summariser', user_id: 'bob' }),
      await gate.submit('post_note', { text: unique() }, { as: 'other', user_id: 'bob' }),
    ];
    const note = await gate.submit('post_note', { text: unique() }, { evidence_refs: cited.map(({ id }) => id) });
    const [hidden, ...shown] = (await gate.get('lead', `/v1/actions/${note.id}`)).evidence;
    expect(hidden).toEqual({ ref: cited[0].id, action_type: 'get_ticket', status: cited[0].status, withheld: true });
    expect(shown.map(({ payload }) => payload)).toEqual(cited.slice(1).map(({ payload }) => payload));
    expect((await gate.look(note)).evidence[0].payload).toEqual({ id: 'T-1' });
  });

  test('a read returns its result, and is never a repeat', async () => {
    const read = () => gate.submit('get_ticket', { id: 'T-1' }, { as: 'summariser', idempotency_key: 'same' });
    const [first, second] = [await read(), await read()];
    expect(first).toMatchObject({ status: 'succeeded', result: { id: 'T-1', status: 'open' } });
    expect(second.id).not.toBe(first.id);
  });

  test("another user's record is read but not delivered", async () => {
    const read = await gate.submit('get_ticket', { id: 'T-1' }, { user_id: 'bob' });
    expect(read).toMatchObject({ status: 'denied', denial: { question: 'resource' } });
    expect(JSON.stringify(read)).not.toContain('ann');
  });

  test.each([
    ['summariser', undefined],
    ['summariser', 'review-only'],
    ['proposer', 'effect-bearing'],
  ])('%s asking for an effect at boundary %s is boundary drift', async (as, boundary) => {
    const action = await gate.submit('add_tag', { tag: unique() }, { as, boundary, reason: 'Why not' });
    expect(action).toMatchObject({ status: 'denied', denial: { question: 'boundary', code: 'boundary_drift' } });
    expect(gate.receiver.effectsOf(action)).toEqual([]);
  });
});

describe('review-only', () => {
  test('a person decides even a reversible effect, and approval appends a separate EffectRequest', async () => {
    const proposal = await gate.submit('add_tag', { tag: unique() }, { as: 'proposer', reason: 'It is urgent.' });
    expect(proposal).toMatchObject({ http: 202, status: 'awaiting_review', boundary: 'review-only' });
    expect(gate.receiver.effectsOf(proposal)).toEqual([]);

    expect(await gate.approve(proposal)).toMatchObject({ http: 200, status: 'succeeded' });
    const { events } = await gate.get('auditor', `/v1/audit/actions/${proposal.id}`);
    expect(events.find(({ type }) => type === 'effect.requested').data).toMatchObject({
      request_id: proposal.id,
      boundary: 'effect-bearing',
    });
  });

  test('a proposal needs a reason', async () => {
    const proposal = await gate.submit('add_tag', { tag: unique() }, { as: 'proposer' });
    expect(proposal.denial).toMatchObject({ question: 'format', code: 'reason_required' });
  });
});

describe('effect-bearing', () => {
  test('policy approves a reversible effect, and the EffectRecord is whole', async () => {
    const id = unique('T');
    const action = await gate.submit('update_ticket_status', { id, status: 'pending' }, { input_refs: ['mail_1'] });
    expect(action).toMatchObject({ status: 'succeeded', gate_level: 'policy-gated', result: { status: 'pending' } });
    const [review] = action.reviews;
    expect(review).toMatchObject({
      request_id: action.id,
      reviewer_kind: 'policy',
      decision: 'approved',
      digest: action.digest,
    });
    expect(action.effect).toEqual({
      effect_id: expect.stringMatching(/^eff_/),
      request_id: action.id,
      idempotency_key: gate.receiver.effectsOf(action)[0].key,
      effect_type: 'update_ticket_status',
      executed_at: expect.stringMatching(/^\d{4}-.*Z$/),
      executed_by: 'deedgate',
      input_refs: ['mail_1'],
      evidence_refs: ['ticket_1'],
      review_id: review.review_id,
      result: 'succeeded',
      rollback_ref: expect.stringMatching(/^act_/),
      policy_version: review.policy_version,
    });

    expect(action).not.toHaveProperty('before');
    expect(await gate.look(action)).toMatchObject({
      before: { status: 'open' },
      after: { status: 'pending' },
      undo: { tool: 'update_ticket_status', args: { id, status: 'open' } },
      answers: ['agent', 'user', 'resource', 'arguments', 'approval'].map((question) => ({
        question,
        allowed: true,
        rule: 'desk-work',
      })),
    });
  });

  test('a compensatable effect waits for a person', async () => {
    const note = await gate.submit('post_note', { text: unique() });
    expect(note).toMatchObject({ status: 'awaiting_review', gate_level: 'human-review-required' });
    expect((await gate.approve(note)).effect).toMatchObject({
      result: 'succeeded',
      compensation_ref: expect.any(String),
    });
  });

  test('an irreversible effect waits for approval and then for release', async () => {
    const refund = await gate.submit('refund', { amount: 5, order: unique() });
    const release = () => gate.post('lead2', `/v1/reviews/${refund.id}/release?wait=30`, { digest: refund.digest });
    expect(refund.gate_level).toBe('do-not-auto-execute');
    expect(await release()).toMatchObject({ http: 409, code: 'not_approved' });
    expect(await gate.approve(refund)).toMatchObject({ http: 202, status: 'awaiting_release' });
    expect(gate.receiver.effectsOf(refund)).toEqual([]);
    expect(await release()).toMatchObject({ status: 'succeeded', released_by: 'lead2' });
    expect(gate.receiver.effectsOf(refund)).toHaveLength(1);
  });

  test('the last approver may release in the same step', async () => {
    const refund = await gate.submit('refund', { amount: 5, order: unique() });
    expect(await gate.approve(refund, { release: true })).toMatchObject({ status: 'succeeded' });
  });
});

describe('denials', () => {
  test.each([
    ['agent', 'unknown_tool', 'drop_table', {}, {}],
    ['agent', 'unknown_tool', 'constructor', {}, {}],
    ['agent', 'no_grant', 'remove_tag', { tag: 'x' }, {}],
    ['user', 'no_grant', 'update_ticket_status', { id: 'T-2', status: 'open' }, { user_id: '' }],
    ['resource', 'no_grant', 'update_ticket_status', { id: 'T-2', status: 'open' }, { user_id: 'bob' }],
    ['arguments', 'no_grant', 'update_ticket_status', { id: 'T-2', status: 'lost' }, {}],
    ['format', 'invalid_payload', 'refund', { amount: 'all' }, {}],
    ['format', 'invalid_payload', 'support_result', { summary: 'No confidence' }, {}],
    ['evidence', 'evidence_required', 'add_tag', { tag: 'x' }, { evidence_refs: [] }],
    ['evidence', 'evidence_not_found', 'add_tag', { tag: 'x' }, { evidence_refs: ['act_invented'] }],
    ['boundary', 'support_only', 'add_tag', { tag: 'x' }, { boundary: 'support-only' }],
  ])('%s: %s, for %s', async (question, code, tool, payload, more) => {
    const action = await gate.submit(tool, payload, more);
    expect(action).toMatchObject({ http: 200, status: 'denied', denial: { question, code } });
    expect(gate.receiver.effectsOf(action)).toEqual([]);
    expect((await gate.get('lead', '/v1/reviews?limit=500')).items.map(({ id }) => id)).not.toContain(action.id);
  });

  test("a denial beats a grant, and the agent gets the rule's message but not its text", async () => {
    const id = unique('T');
    gate.receiver.ticket(id).hold = true;
    const action = await gate.submit('update_ticket_status', { id, status: 'pending' });
    expect(action.denial).toEqual({
      question: 'resource',
      code: 'denied_by_rule',
      message: 'This ticket is on legal hold.',
    });
    const { items } = await gate.get('auditor', `/v1/audit/actions?resource=ticket:${id}`);
    expect(items).toMatchObject([{ id: action.id }]);
    expect(JSON.stringify(action)).not.toMatch(/before\.hold|legal-hold|owner/);
  });

  test.each([
    ['is missing', undefined],
    ['is not a boolean', 'no'],
  ])('a denial whose fact %s denies', async (_, hold) => {
    const id = unique('T');
    gate.receiver.ticket(id).hold = hold;
    const action = await gate.submit('update_ticket_status', { id, status: 'pending' });
    expect(action.denial).toMatchObject({ question: 'resource', code: 'rule_error' });
    expect((await gate.look(action)).rule_error).toContain('legal-hold');
  });

  test('a resource that cannot be read denies', async () => {
    gate.receiver.on('get_ticket', (_, response) => response.writeHead(500).end());
    const action = await gate.submit('update_ticket_status', { id: unique('T'), status: 'pending' });
    expect(action.denial).toMatchObject({ question: 'resource', code: 'observe_failed' });
  });

  test('the resource is not read for an agent or user who is refused', async () => {
    const action = await gate.submit('update_ticket_status', { id: unique('T'), status: 'open' }, { user_id: '' });
    expect(gate.receiver.deliveries.filter(({ request_id }) => request_id === action.id)).toEqual([]);
  });
});
