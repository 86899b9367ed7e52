import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';

const gate = useGate(({ connectors, tools, policy }) => {
  connectors.keyed = { ...connectors.desk, idempotent: true, max_attempts: 3 };
  connectors.narrow = { ...connectors.desk, concurrency: 2 };
  tools.keyed_tag = { ...tools.add_tag, connector: 'keyed' };
  tools.narrow_tag = { ...tools.add_tag, connector: 'narrow', timeout: '60s' };
  tools.hasty_tag = { ...tools.add_tag, timeout: '300ms' };
  tools.picky_tag = { ...tools.add_tag, failed_when: "result.state == 'declined'" };
  tools.blind_update = { ...tools.update_ticket_status, verify: undefined };
  policy.grants.push({
    id: 'more',
    agents: ['*'],
    tools: ['keyed_tag', 'narrow_tag', 'hasty_tag', 'picky_tag', 'blind_update'],
  });
});

const tag = (tool = 'add_tag', more) => gate.submit(tool, { tag: unique() }, more);
const answers =
  (status, body = '', headers = {}) =>
  (_, response) =>
    response.writeHead(status, headers).end(body);
const drops = (_, response) => response.destroy();
const inTurn =
  (...handlers) =>
  (...given) =>
    (handlers.shift() ?? (() => ({ done: true })))(...given);
const resolve = (action, result, as = 'lead') =>
  gate.post(as, `/v1/reviews/${action.id}/resolve?wait=30`, { result, comment: 'I checked.' });

/** Makes a tool hang until `release` is called. */
function hang(tool) {
  let release;
  const released = new Promise((done) => (release = () => done({ done: true })));
  gate.receiver.on(tool, () => released);
  return release;
}

describe('outcomes', () => {
  test.each([
    ['a 2xx', 'add_tag', answers(204), 'succeeded', 1],
    ['a 2xx that failed_when matches', 'add_tag', () => ({ error: 'No' }), 'failed', 1],
    ['a 2xx on which failed_when throws', 'picky_tag', () => ({}), 'unknown', 1],
    ['a 4xx', 'add_tag', answers(404), 'failed', 1],
    ['a 429, then a 2xx', 'add_tag', inTurn(answers(429)), 'succeeded', 2],
    ['a 5xx', 'add_tag', answers(500), 'unknown', 1],
    ['a write, then a dropped connection', 'add_tag', drops, 'unknown', 1],
    ['no answer in time', 'hasty_tag', () => new Promise(() => {}), 'unknown', 1],
    ['a 5xx from a receiver that honours keys', 'keyed_tag', inTurn(answers(503), drops), 'succeeded', 3],
    ['5xx to the end from one that honours keys', 'keyed_tag', answers(503), 'unknown', 3],
    ['a 5xx, then a refusal under the same key', 'keyed_tag', inTurn(answers(503), answers(409)), 'unknown', 2],
  ])('%s', async (_, tool, handler, status, deliveries) => {
    gate.receiver.on(tool, handler);
    const action = await tag(tool);
    expect([action.status, action.effect.result, gate.receiver.effectsOf(action).length]).toEqual([
      status,
      status,
      deliveries,
    ]);
  });

  test('Retry-After is honoured', async () => {
    gate.receiver.on('add_tag', inTurn(answers(429, '', { 'retry-after': '1' })));
    const [first, second] = gate.receiver.effectsOf(await tag());
    expect(second.at - first.at).toBeGreaterThanOrEqual(1000);
  });

  test.each([
    ['huge', JSON.stringify({ text: 'x'.repeat(5_000_000) })],
    ['malformed', '{"a": [1, '],
    ['binary', Buffer.from([0xff, 0xfe, 0, 1])],
    ['deep', '['.repeat(100_000) + ']'.repeat(100_000)],
    ['half an emoji and a NUL', '{"text": "\\ud83d\\u0000"}'],
  ])('a result that is %s is still recorded', async (_, body) => {
    gate.receiver.on('add_tag', answers(200, body));
    expect((await tag()).effect.result).toBe('succeeded');
  });

  test('a long number in a result stays exact', async () => {
    gate.receiver.on('add_tag', answers(200, '{"id": 9007199254740993, "n": 1.5}'));
    expect((await tag()).result).toEqual({ id: '9007199254740993', n: 1.5 });
  });
});

describe('an unknown outcome', () => {
  test('is settled by a lookup that finds the effect, and not by one that does not', async () => {
    const id = unique('T');
    gate.receiver.on('update_ticket_status', drops);
    const action = await gate.submit('update_ticket_status', { id, status: 'pending' });
    expect(action.status).toBe('unknown');
    gate.receiver.ticket(id).status = 'pending';
    await eventually(async () =>
      expect((await gate.look(action)).effect).toMatchObject({ result: 'succeeded', settled_by: 'lookup' }),
    );
    expect(gate.receiver.effectsOf(action)).toHaveLength(1);
  });

  test('waits in the queue for a person, who can say failed only after the deadline', async () => {
    gate.receiver.on('add_tag', drops);
    const action = await tag();
    expect((await gate.get('lead', '/v1/reviews?status=unknown&limit=500')).items.map(({ id }) => id)).toContain(
      action.id,
    );
    expect(await resolve(action, 'failed')).toMatchObject({ http: 409, code: 'before_deadline' });
    expect(await resolve(action, 'succeeded', 'treasurer')).toMatchObject({ http: 403 });
    expect((await resolve(action, 'succeeded', 'operator')).effect).toMatchObject({
      result: 'succeeded',
      settled_by: 'person:operator',
    });
  });
});

describe('one resource', () => {
  test('of two approved changes, the second sees the first and goes back to review', async () => {
    const id = unique('T');
    const first = await gate.submit('update_ticket_status', { id, status: 'closed' });
    const second = await gate.submit(
      'update_ticket_status',
      { id, status: 'pending' },
      { required_reviewer_role: 'support-lead' },
    );
    const replies = await Promise.all([gate.approve(first), gate.approve(second)]);
    const [ran, returned] = replies.toSorted((a, b) => a.round - b.round);
    expect(ran.status).toBe('succeeded');
    expect(returned).toMatchObject({
      status: 'awaiting_review',
      round: 2,
      changed_from: { status: 'open' },
      before: { status: ran.payload.status },
    });
    expect(gate.receiver.effectsOf(returned)).toEqual([]);
    expect((await gate.approve(returned)).undo.args.status).toBe(ran.payload.status);
  });

  test('a change from outside while a request waits sends it back, and one that is not watched does not', async () => {
    const [watched, unwatched] = [unique('T'), unique('T')];
    const actions = await Promise.all(
      [watched, unwatched].map((id) => gate.submit('update_ticket_status', { id, status: 'closed' })),
    );
    gate.receiver.ticket(watched).status = 'pending';
    gate.receiver.ticket(unwatched).colour = 'red';
    expect((await Promise.all(actions.map((each) => gate.approve(each)))).map(({ status }) => status)).toEqual([
      'awaiting_review',
      'succeeded',
    ]);
  });

  test('an unknown effect holds the turn until it is settled', async () => {
    const id = unique('T');
    gate.receiver.on('blind_update', drops);
    const stuck = await gate.submit('blind_update', { id, status: 'pending' });
    const next = await gate.submit('update_ticket_status', { id, status: 'pending' }, { wait: 0 });
    await eventually(async () => expect((await gate.look(next)).blocked_by).toBe(stuck.id));
    expect(gate.receiver.effectsOf(next)).toEqual([]);
    await resolve(stuck, 'succeeded');
    expect((await gate.settled(next)).status).toBe('succeeded');
  });
});

test('a connector that hangs fills its own slots and holds up no other', async () => {
  const release = hang('narrow_tag');
  const hanging = await Promise.all(Array.from({ length: 20 }, () => tag('narrow_tag', { wait: 0 })));
  const sent = () => hanging.flatMap(gate.receiver.effectsOf).length;
  await eventually(() => expect(sent()).toBe(2));
  const others = await Promise.all(Array.from({ length: 20 }, () => tag()));
  expect([new Set(others.map(({ status }) => status)), sent()]).toEqual([new Set(['succeeded']), 2]);
  release();
  for (const action of hanging) expect((await gate.settled(action)).status).toBe('succeeded');
});

test('cancel works until the claim, and is too late after it', async () => {
  const waiting = await gate.submit('post_note', { text: unique() });
  expect(await gate.post('other', `/v1/actions/${waiting.id}/cancel`)).toMatchObject({ http: 404 });
  expect(await gate.post('operator', `/v1/actions/${waiting.id}/cancel`)).toMatchObject({
    http: 200,
    status: 'cancelled',
  });
  expect(await gate.approve(waiting)).toMatchObject({ http: 409 });

  const release = hang('add_tag');
  const running = await tag('add_tag', { wait: 0 });
  await eventually(() => expect(gate.receiver.effectsOf(running)).toHaveLength(1));
  expect(await gate.post('agent', `/v1/actions/${running.id}/cancel`)).toMatchObject({ http: 409, code: 'too_late' });
  release();
  expect((await gate.settled(running)).status).toBe('succeeded');
});

describe('a halt', () => {
  test.each([
    [{}, undefined],
    [{ agent: 'agent' }, () => tag('add_tag', { as: 'other' })],
    [{ tool: 'add_tag' }, () => tag('keyed_tag')],
  ])('of %j holds effects until it is lifted, and lets reads through', async (scope, outside) => {
    await gate.post('operator', '/v1/control/halt', { reason: 'Incident', ...scope });
    const held = await tag('add_tag', { wait: 0 });
    await eventually(async () =>
      expect(await gate.look(held)).toMatchObject({ status: 'approved', blocked_by: 'halt' }),
    );
    expect((await gate.submit('get_ticket', { id: 'T-1' })).status).toBe('succeeded');
    if (outside) expect((await outside()).status).toBe('succeeded');
    expect(gate.receiver.effectsOf(held)).toEqual([]);

    await gate.post('operator', '/v1/control/resume', scope);
    expect((await gate.settled(held)).status).toBe('succeeded');
  });

  test('of a mistyped name is refused', async () => {
    expect(await gate.post('operator', '/v1/control/halt', { reason: 'x', tool: 'ad_tag' })).toMatchObject({
      http: 400,
      errors: [{ field: 'tool' }],
    });
  });
});

test('a dry run shows the answers, the gate level, the state and the call, and uses up no key', async () => {
  const [id, idempotency_key] = [unique('T'), unique()];
  const preview = await gate.submit(
    'update_ticket_status',
    { id, status: 'closed' },
    { dry_run: true, idempotency_key },
  );
  expect(preview).toMatchObject({
    http: 200,
    status: 'previewed',
    gate_level: 'policy-gated',
    message: expect.stringContaining('reviewer'),
  });
  expect(preview.answers.map(({ allowed }) => allowed)).toEqual([true, true, true, true, false]);
  expect(JSON.stringify(preview.call)).toContain(id);
  expect(JSON.stringify(preview.call)).not.toMatch(/whsec_|v1,[\w+/]{20}/);
  expect((await gate.look(preview)).before).toMatchObject({ status: 'open' });
  expect(gate.receiver.ticket(id).status).toBe('open');
  expect(await gate.submit('update_ticket_status', { id, status: 'pending' }, { idempotency_key })).toMatchObject({
    status: 'succeeded',
    duplicate: false,
  });
});
