import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';

const gate = useGate((config) => {
  const { tools, policy } = config;
  tools.credit = { ...tools.add_tag, input: { type: 'object' }, undo: { tool: 'remove_tag', args: {} } };
  tools.ping = tools.credit;
  tools.step = tools.credit;
  policy.grants.push({ id: 'more', agents: ['*'], tools: ['credit', 'ping', 'step'] });
  policy.limits.push(
    { id: 'credits', tools: ['credit'], per: 'user', window: '24h', sum: 'args.amount', max: 500 },
    { id: 'pings', tools: ['ping'], per: 'user', window: '1s', max: 1 },
    { id: 'steps', tools: ['step'], per: 'run', window: '1h', max: 2 },
  );
  config.runs = { max_steps: 8, max_repeats: 3 };
});

const creditsFor =
  (user_id = unique('user')) =>
  (amount, more) =>
    gate.submit('credit', { amount, ref: unique() }, { user_id, ...more });
const statusOf = async (reply) => (await reply).status;

describe('limits', () => {
  test('100 concurrent requests for 10 each, under a limit of 500, admit exactly 50', async () => {
    const user = unique('user');
    const replies = await Promise.all(Array.from({ length: 100 }, () => creditsFor(user)(10)));
    expect(replies.filter(({ status }) => status === 'succeeded')).toHaveLength(50);
    expect(replies.filter(({ denial }) => denial?.code === 'limit_exceeded')).toHaveLength(50);
    expect(gate.receiver.deliveries.filter(({ user_id }) => user_id === user)).toHaveLength(50);
    expect(await statusOf(creditsFor()(10))).toBe('succeeded');
  });

  test('a reservation counts while its action waits or is unknown, and not once it is cancelled or failed', async () => {
    const credit = creditsFor();
    const waiting = await credit(500, { required_reviewer_role: 'finance' });
    expect(await statusOf(credit(1))).toBe('denied');
    await gate.post('agent', `/v1/actions/${waiting.id}/cancel`);
    gate.receiver.on('credit', () => ({ error: 'Declined' }));
    expect(await statusOf(credit(500))).toBe('failed');
    gate.receiver.on('credit', (_, response) => response.destroy());
    expect(await statusOf(credit(500))).toBe('unknown');
    expect(await statusOf(credit(1))).toBe('denied');
  });

  test('an edit reserves its own amount in place of the old', async () => {
    const credit = creditsFor();
    const edit = ({ id, digest }, amount) =>
      gate.post('lead', `/v1/reviews/${id}/edit?wait=30`, { digest, payload: { amount } });
    const lowered = await edit(await credit(400, { required_reviewer_role: 'support-lead' }), 100);
    expect(await statusOf(credit(400))).toBe('succeeded');
    expect((await edit(lowered, 101)).denial.code).toBe('limit_exceeded');
  });

  test('cents add up exactly', async () => {
    const credit = creditsFor();
    for (const amount of [499.7, 0.1, 0.2]) expect(await statusOf(credit(amount))).toBe('succeeded');
    expect(await statusOf(credit(0.01))).toBe('denied');
  });

  test.each([-1, '10', null, undefined])('an amount of %j denies', async (amount) => {
    expect((await creditsFor()(amount)).denial.question).toBe('limit');
  });

  test('a dry run meets the limit, and takes none of it', async () => {
    const credit = creditsFor();
    expect(await statusOf(credit(501, { dry_run: true }))).toBe('denied');
    expect(await statusOf(credit(500, { dry_run: true }))).toBe('previewed');
    expect(await statusOf(credit(500))).toBe('succeeded');
  });

  test('room comes back a window after the success', async () => {
    const ping = () => gate.submit('ping', { n: unique() }, { user_id: 'pinger' });
    const first = await ping();
    const next = await eventually(async () => {
      const action = await ping();
      expect(action.status).toBe('succeeded');
      return action;
    });
    expect(Date.parse(next.effect.executed_at) - Date.parse(first.effect.executed_at)).toBeGreaterThanOrEqual(1000);
  });

  test('a limit for each run counts actions', async () => {
    const step = (run_id) => statusOf(gate.submit('step', { n: unique() }, { run_id }));
    expect([await step('a'), await step('a'), await step('a'), await step('b')]).toEqual([
      'succeeded',
      'succeeded',
      'denied',
      'succeeded',
    ]);
  });
});

describe('runs', () => {
  const read = (id, run_id) => gate.submit('get_ticket', { id }, { run_id });

  test('a run stops at its step budget', async () => {
    const run = unique();
    const replies = await Promise.all(Array.from({ length: 12 }, (_, n) => read(`T-${n}`, run)));
    expect(replies.filter(({ denial }) => denial).map(({ denial }) => denial.code)).toEqual(
      Array(4).fill('step_budget'),
    );
  });

  test('a step repeated too often stops the run as a loop', async () => {
    const run = unique();
    for (let n = 0; n < 3; n++) expect(await statusOf(read('T-1', run))).toBe('succeeded');
    expect((await read('T-1', run)).denial.code).toBe('loop');
    expect((await read('T-2', run)).denial.code).toBe('loop');
  });

  test("cancelling a run cancels what waits and refuses what comes, and leaves another agent's run alone", async () => {
    const run_id = unique();
    const waiting = await gate.submit('post_note', { text: unique() }, { run_id });
    expect(await gate.post('agent', `/v1/runs/${run_id}/cancel`)).toMatchObject({
      stopped: 'cancelled',
      actions: [waiting.id],
    });
    expect(await statusOf(gate.look(waiting))).toBe('cancelled');
    expect((await read('T-1', run_id)).denial.code).toBe('run_cancelled');
    expect(await statusOf(gate.submit('get_ticket', { id: 'T-1' }, { run_id, as: 'other' }))).toBe('succeeded');
  });
});

describe('taint', () => {
  const tag = (more) => gate.submit('add_tag', { tag: unique() }, more);

  test("an untrusted read sends its run's effects to a person, and no other run's", async () => {
    const run_id = unique();
    await gate.submit('read_inbox', {}, { run_id });
    expect(await gate.look(await tag({ run_id }))).toMatchObject({
      status: 'awaiting_review',
      why: [{ code: 'tainted' }],
    });
    expect(await statusOf(tag({ run_id: unique() }))).toBe('succeeded');
  });

  test('travels with evidence, through a summary by another agent, into a new run', async () => {
    const [first, second] = [unique(), unique()];
    await gate.submit('read_inbox', {}, { run_id: first, as: 'summariser' });
    const summary = await gate.submit(
      'support_result',
      { summary: 'Tag it', confidence: 'low' },
      { run_id: first, as: 'summariser' },
    );
    expect(await statusOf(tag({ run_id: second, evidence_refs: [summary.id] }))).toBe('awaiting_review');
    expect(await statusOf(tag({ run_id: second }))).toBe('awaiting_review');
  });

  test('without a run id is shared by the agent and user', async () => {
    const user_id = unique();
    await gate.submit('read_inbox', {}, { user_id });
    expect(await statusOf(tag({ user_id }))).toBe('awaiting_review');
    expect(await statusOf(tag({ user_id: unique() }))).toBe('succeeded');
  });
});
