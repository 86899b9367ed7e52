import { LIMITS } from '@deedgate/contracts';
import { download, idsOf } from '../audit/support';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { expectCalm } from './support';

const gate = useGate(({ tools, policy, connectors }) => {
  const copies = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`copy${n}`, 'args.tag']));
  tools.wordy = { ...tools.add_tag, summary: 'args.tag + args.tag + args.tag', resource: 'args.tag' };
  tools.wide_undo = { ...tools.add_tag, undo: { tool: 'remove_tag', args: copies(3) } };
  tools.wide_look = { ...tools.add_tag, resource: "'tags'", observe: { tool: 'read_inbox', args: copies(3) } };
  tools.watchful = { ...tools.wide_look, observe: { tool: 'read_inbox', args: {}, watch: ['a', 'a.b', 'a.b.c'] } };
  tools.by_key = { ...tools.add_tag, resource: 'args[args.tag + args.tag + args.tag]' };
  tools.form = { ...tools.add_tag, connector: 'forms' };
  const form = { method: 'POST', path: '/', body: { a: '{tag}', b: '{tag}', c: '{tag}' }, encoding: 'form' };
  connectors.forms = { type: 'http', url: connectors.desk.url, operations: { form } };
  policy.grants.push({ id: 'all', agents: ['agent'], tools: ['*'] });
});
afterEach(() => expectCalm(gate));

const large = () => unique().padEnd(300 * 1024, 'x');

describe('a stated limit holds from both sides', () => {
  const refs = (count) => Array(count).fill('ticket_1');
  test.each([
    ['evidence_refs', 1000, refs],
    ['input_refs', 1000, refs],
    ['reason', 10_000, (length) => 'x'.repeat(length)],
    ['run_id', 256, (length) => '界'.repeat(length)],
  ])('%s: %d', async (field, most, ofSize) => {
    const submit = (size) => gate.submit('add_tag', { tag: unique() }, { [field]: ofSize(size) });
    expect((await submit(most)).status).toBe('succeeded');
    expect(await submit(most + 1)).toMatchObject({ http: 400, errors: [{ field }] });
  });

  test('the longest run id fits in a path', async () => {
    expect((await gate.call('agent', 'PUT', `/v1/runs/${'界'.repeat(256)}`, { model: 'm' })).http).toBe(200);
  });

  test.each([
    ['/v1/actions/ID?wait=', LIMITS.waitSeconds],
    ['/v1/audit/actions?tool=none&limit=', 500],
  ])('%s%d', async (path, most) => {
    const { id } = await gate.submit('add_tag', { tag: unique() });
    const get = async (value) => (await gate.get('auditor', path.replace('ID', id) + value)).http;
    expect([await get(most), await get(most + 1)]).toEqual([200, 400]);
  });

  test("a tool's result", async () => {
    const isCut = async (bytes) => {
      gate.receiver.on('read_inbox', () => ({ a: 'x'.repeat(bytes - '{"result":{"a":""}}'.length) }));
      return (await gate.submit('read_inbox', {}, { user_id: unique() })).result.truncated;
    };
    expect([await isCut(LIMITS.loneResultBytes), await isCut(LIMITS.loneResultBytes + 1)]).toEqual([undefined, true]);
  });

  test("a run's updates, after which it can still take steps", async () => {
    const update = () => gate.call('agent', 'PUT', '/v1/runs/chatty', { final_answer: large() });
    const replies = [];
    while (replies.length < 12) replies.push((await update()).http);
    expect(replies).toEqual([...Array(11).fill(200), 413]);
    expect((await gate.submit('add_tag', { tag: unique() }, { run_id: 'chatty' })).status).toBe('succeeded');
  });
});

describe('what would not fit in one append leaves no action stuck', () => {
  test('a body whose numbers grow when they are written out is refused', async () => {
    const body = `{"action_type":"add_tag","payload":{"n":[${Array(60_000).fill('1e20')}]}}`;
    expect(await gate.post('agent', '/v1/actions', body)).toMatchObject({ http: 413, code: 'too_large' });
  });

  test('a summary is cut, and the action runs', async () => {
    const { status, summary } = await gate.look(await gate.submit('wordy', { tag: large() }));
    expect([status, summary.length, summary.at(-1)]).toEqual(['succeeded', 10_001, '…']);
  });

  test.each([
    ['wide_undo', 'too_large'],
    ['wide_look', 'too_large'],
    ['by_key', 'rule_error'],
  ])('%s is denied as %s', async (tool, code) => {
    expect((await gate.submit(tool, { tag: large() })).denial?.code).toBe(code);
  });

  test('a dry run shows the start of the call', async () => {
    const { status, call } = await gate.submit('form', { tag: large() }, { dry_run: true });
    expect([status, call.truncated]).toEqual(['previewed', true]);
  });

  test.each([
    ['watched three times over', () => ({ a: { b: { c: large() } } })],
    ['cut short', () => ({ history: large() + large(), a: 1 })],
  ])('a state that is %s counts as unreadable', async (_, state) => {
    gate.receiver.on('read_inbox', state);
    expect((await gate.submit('watchful', { tag: unique() })).denial?.code).toBe('observe_failed');
  });
});

describe('a reply stays small', () => {
  test('evidence past the bound is named and marked, and smaller evidence is still shown', async () => {
    gate.receiver.on('get_ticket', ({ payload }) => ({ owner: 'ann', text: payload.id === 'big' ? large() : 'Hi' }));
    const [big, small] = [await gate.submit('get_ticket', { id: 'big' }), await gate.submit('get_ticket', { id: 's' })];
    const action = await gate.submit('refund', { amount: 1 }, { evidence_refs: [...Array(49).fill(big.id), small.id] });
    const { evidence } = await gate.look(action);
    expect(evidence.map(({ omitted, result }) => omitted ?? result.owner)).toEqual([
      ...Array(13).fill('ann'),
      ...Array(36).fill(true),
      'ann',
    ]);
  });

  test('pages of large actions end early and hold each once, and their trace says what it leaves out', async () => {
    const submit = () => gate.submit('post_note', { text: large() }, { as: 'other', run_id: 'bulky' });
    const ids = idsOf({ items: await Promise.all(Array.from({ length: 16 }, submit)) }).sort();
    for (const [who, list] of [
      ['lead', '/v1/reviews'],
      ['auditor', '/v1/audit/actions'],
    ]) {
      const first = await gate.get(who, `${list}?agent=other`);
      const second = await gate.get(who, `${list}?agent=other&cursor=${first.next}`);
      expect([first.items.length, second.next]).toEqual([14, null]);
      expect([...idsOf(first), ...idsOf(second)].sort()).toEqual(ids);
    }
    expect((await download(gate, 'trail.jsonl?agent=other')).split('\n')).toHaveLength(17);
    const { tool_calls } = await gate.get('auditor', '/v1/audit/runs/bulky');
    expect(tool_calls.map(({ omitted }) => omitted)).toEqual([...Array(13).fill(undefined), true, true, true]);
  });
});
