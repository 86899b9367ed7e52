import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';
import { audit, busyDay, download, idsOf, parseLines } from './support';

const gate = useGate();
const search = async (query) => idsOf(await audit(gate, `actions?${new URLSearchParams(query)}`));
let day;
beforeAll(async () => {
  day = await busyDay(gate, 'ann', 'a');
  await busyDay(gate, 'bob', 'b');
});

describe('search', () => {
  test.each([
    [{}, ['drifted', 'waiting', 'denied', 'rejected', 'refund', 'undo', 'undone', 'tagged', 'closed', 'read']],
    [{ agent: 'summariser' }, ['drifted']],
    [{ tool: 'post_note' }, ['waiting', 'rejected']],
    [{ status: 'undone' }, ['undone']],
    [{ status: 'succeeded', kind: 'effect' }, ['refund', 'undo', 'tagged', 'closed']],
    [{ resource: 'ticket:T-a' }, ['denied', 'closed']],
    [{ resource: 'ticket:T-b' }, []],
    [{ reviewer: 'lead' }, ['rejected', 'undo', 'closed']],
    [{ reviewer: 'lead2' }, ['refund']],
    [{ reviewer: 'lea' }, []],
    [{ tool: "' OR 1=1 --" }, []],
  ])("%j among ann's actions gives %j", async (filter, names) => {
    expect(await search({ user: 'ann', ...filter })).toEqual(names.map((name) => day[name].id));
  });

  test('a period includes both ends, in any time zone, and a date is a whole day', async () => {
    const { id, requested_at: at } = day.refund;
    const shifted = (ms) => new Date(Date.parse(at) + ms).toISOString();
    const mine = (period) => search({ user: 'ann', tool: 'refund', ...period });
    expect(await mine({ since: at, until: shifted(2 * 3_600_000).replace('Z', '+02:00') })).toEqual([id]);
    expect(await mine({ since: at.slice(0, 10), until: at.slice(0, 10) })).toEqual([id]);
    expect(await mine({ since: shifted(1) })).toEqual([]);
    expect(await mine({ until: shifted(-1) })).toEqual([]);
  });

  test('pages cover every match once', async () => {
    const seen = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await audit(gate, `actions?user=bob&limit=5${cursor}`);
      seen.push(idsOf(page));
      cursor = page.next && `&cursor=${page.next}`;
    }
    expect(seen.map((page) => page.length)).toEqual([5, 5]);
    expect(seen.flat()).toEqual(await search({ user: 'bob' }));
  });

  test.each([
    ['usr=ann', 'usr: is not a known field'],
    ['since=yesterday', 'RFC 3339'],
    ['until=2027-02-30', 'until'],
    ['status=done', 'status'],
  ])('%s is refused', async (query, detail) => {
    expect(await audit(gate, `actions?${query}`)).toMatchObject({ http: 400, detail: expect.stringContaining(detail) });
  });

  test.each(['agent', 'lead', 'operator'])('it is not for %s', async (who) => {
    expect((await gate.get(who, '/v1/audit/actions')).http).toBe(403);
  });
});

test('JSON Lines holds what the search finds, and nothing when it finds nothing', async () => {
  expect(parseLines(await download(gate, 'trail.jsonl?user=ann'))).toEqual(
    (await audit(gate, 'actions?user=ann')).items,
  );
  expect(await download(gate, 'trail.jsonl?user=nobody')).toBe('');
});

test('CSV keeps formulas as text, and quotes and line breaks within their cell', async () => {
  for (const reason of ['=1+1', ' @SUM(A1)', '-2', 'say "hé",\nthen go']) {
    await gate.submit('add_tag', { tag: unique() }, { user_id: '+cy', reason });
  }
  const [header, ...rows] = (await download(gate, 'trail.csv?user=%2Bcy')).trimEnd().split('\r\n');
  expect(header).toMatch(/^\uFEFF"id","requested_at"/);
  expect(rows).toEqual(
    [`"say ""hé"",\nthen go"`, `"'-2"`, `"' @SUM(A1)"`, `"'=1+1"`].map((cell) => expect.stringContaining(`,${cell},`)),
  );
  expect(rows[0]).toContain(`,"'+cy",`);
});

test("an action's history holds its events, opened", async () => {
  const { action, events } = await audit(gate, `actions/${day.closed.id}`);
  expect(action).toMatchObject({ status: 'succeeded', before: { status: 'open' } });
  expect(events.map(({ revision }) => revision)).toEqual([...events.keys()]);
  expect(events[0]).toMatchObject({ type: 'action.requested', actor: 'agent:agent', secret: { user_id: 'ann' } });
  for (const path of ['', '/explain', '/receipt'])
    expect((await audit(gate, `actions/act_none${path}`)).http).toBe(404);
});

test("explain tells an effect's whole story", async () => {
  const { story } = await audit(gate, `actions/${day.closed.id}/explain`);
  const told = Object.fromEntries(story.map(({ topic, lines }) => [topic, lines.join('\n')]));
  expect(told).toEqual({
    request: expect.stringMatching(/agent asked for update_ticket_status.*ann.*reason-a/s),
    input: expect.stringContaining('{"id":"T-a","status":"closed"}'),
    evidence: expect.stringMatching(new RegExp(`${day.read.id}: get_ticket .* gave .*state-a`)),
    rules: expect.stringMatching(new RegExp(`rulebook ${day.closed.effect.policy_version}.*by rule desk-work`, 's')),
    approval: expect.stringMatching(/lead, as support-lead, approved it at .*comment-a/),
    before: expect.stringContaining('"status":"open"'),
    result: expect.stringMatching(/succeeded at .*"status":"closed"/s),
    undo: expect.stringContaining('update_ticket_status {"id":"T-a","status":"open"}'),
  });
});

describe('compensation state', () => {
  const stateOf = async ({ id }) => (await audit(gate, `actions/${id}/explain`)).compensation?.state;

  test('lists each effect that succeeded', async () => {
    expect((await audit(gate, 'compensation?user=ann')).items).toMatchObject([
      { action_id: day.refund.id, state: 'not_undoable', reversibility: 'irreversible' },
      { action_id: day.undone.id, state: 'undone', undo_action_id: day.undo.id },
      { action_id: day.tagged.id, state: 'undoable' },
      { action_id: day.closed.id, state: 'undoable' },
    ]);
    expect(idsOf(await audit(gate, 'compensation?user=ann&state=undone'))).toEqual([day.undone.id]);
  });

  test('follows an undo that fails, and is tried again', async () => {
    const tagged = await gate.submit('add_tag', { tag: unique() }, { user_id: 'di' });
    gate.receiver.on('remove_tag', (_, response) => void response.writeHead(400).end('{}'));
    await gate.post('lead', `/v1/actions/${tagged.id}/undo?wait=30`);
    expect(await stateOf(tagged)).toBe('undo_failed');

    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    gate.receiver.on('remove_tag', () => finished);
    const second = await gate.post('lead', `/v1/actions/${tagged.id}/undo`);
    expect(await stateOf(tagged)).toBe('undoing');
    finish({ done: true });
    await gate.settled(second);
    expect(await stateOf(tagged)).toBe('undone');
  });
});

test('review health counts the votes of people, their speed, and what expired', async () => {
  gate.travel(3 * 86_400_000);
  const since = new Date(gate.runtime.now()).toISOString();
  const ask = () => gate.submit('post_note', { text: unique() }, { user_id: 'eve' });
  const [quick, slow, refused, ignored] = [await ask(), await ask(), await ask(), await ask()];
  await gate.approve(quick);
  gate.travel(30 * 60_000);
  await gate.approve(slow, { as: 'lead2' });
  await gate.reject(refused, { as: 'lead2' });
  await gate.submit('add_tag', { tag: unique() }, { user_id: 'eve' });
  await eventually(async () => expect((await gate.look(day.waiting)).status).toBe('expired'));
  const before = (await audit(gate, `review-health?since=${since}`)).expired;
  gate.travel(86_400_000);
  await eventually(async () => expect((await gate.look(ignored)).status).toBe('expired'));

  const health = await audit(gate, `review-health?since=${since}&quick=10m`);
  expect(health).toMatchObject({
    overall: { decisions: 3, approved: 2, rejected: 1, approval_rate: 2 / 3, too_quick: 1 },
    by_reviewer: [
      { reviewer: 'lead', approval_rate: 1, too_quick: 1 },
      { reviewer: 'lead2', approval_rate: 0.5, too_quick: 0 },
    ],
    by_tool: [{ tool: 'post_note', decisions: 3 }],
    quick_approvals: [{ action_id: quick.id, reviewer: 'lead' }],
  });
  expect(health.expired).toBeGreaterThan(before);
  expect(health.overall.median_ms).toBeGreaterThanOrEqual(30 * 60_000);
  expect(health.time_to_decide).toContainEqual({ up_to_ms: 3_600_000, decisions: 2 });
});

test('drift names agents above their ceiling, and lowered gate levels even under a new name', async () => {
  await gate.submit('refund', { amount: 1 }, { as: 'proposer', boundary: 'effect-bearing' });
  await gate.restart(({ tools, policy }) => {
    Object.assign(tools.post_note, { reversibility: 'reversible', undo: { tool: 'remove_tag', args: {} } });
    tools.remove_tag = { ...tools.remove_tag, reversibility: 'compensatable', review: { role: 'finance' } };
    tools.give_back = { connector: 'desk', operation: 'refund', risk: 'internal-read' };
    delete tools.refund;
    policy.grants[2].tools = ['add_tag', 'post_note'];
  });
  expect(await audit(gate, 'drift')).toMatchObject({
    above_ceiling: [
      { agent: 'proposer', tool: 'refund', ceiling: 'review-only', asked: 'effect-bearing', count: 1 },
      { agent: 'summariser', tool: 'add_tag', ceiling: 'support-only', asked: 'effect-bearing', count: 2 },
    ],
    lowered: [
      { tool: 'give_back', from: 'do-not-auto-execute', to: 'read' },
      { tool: 'post_note', from: 'human-review-required', to: 'policy-gated' },
    ],
  });
});
