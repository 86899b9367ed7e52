import { tokenOf } from '../support/desk-config';
import { startTestGate } from '../support/gate';
import { asAuditor, linesIn, proposal, proposalFile } from './history';

let gate;
const start = async (change) => (gate = await startTestGate(change));
afterEach(() => gate.close());

const post = (body, { as = 'auditor', query = '' } = {}) =>
  fetch(`${gate.url}/v1/audit/backtest${query}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${tokenOf(as)}` },
    body: JSON.stringify(body),
  });

/** What would change, as `{id: "change detail"}`. */
async function backtest(change = () => {}, query = '') {
  const { tools, policy, runs } = proposal(gate, change);
  const lines = linesIn(await (await post({ tools, policy, runs }, { query })).text());
  expect(lines.at(-1)).toMatchObject({ type: 'tally', done: true });
  const detail = ({ gap, would }) => gap ?? would.denial?.code ?? would.why?.join() ?? '';
  const findings = lines.filter(({ type }) => type === 'finding');
  return Object.fromEntries(findings.map((one) => [one.action_id, `${one.change} ${detail(one)}`.trim()]));
}

const tag = (name, more) => gate.submit('add_tag', { tag: name }, more);
const setStatus = (id, status, more) => gate.submit('update_ticket_status', { id, status }, more);
const refunds = (max) => ({ id: 'refunds', tools: ['refund'], per: 'agent', window: '1h', sum: 'args.amount', max });
const HOUR = 3_600_000;

it('finds no change under the rules in force, also after races for a limit and a budget, and writes nothing', async () => {
  await start((config) => {
    config.policy.limits.push(refunds(100));
    config.runs = { max_steps: 6 };
  });
  await Promise.all(Array.from({ length: 20 }, (_, index) => gate.submit('refund', { amount: 10 + index })));
  await Promise.all(Array.from({ length: 12 }, (_, index) => tag(`t${index}`, { run_id: 'crowded' })));
  const inbox = await gate.submit('read_inbox', {}, { run_id: 'tainted' });
  await tag('after', { run_id: 'tainted' });
  await tag('cites', { run_id: 'clean', evidence_refs: [inbox.id] });
  await gate.submit('get_ticket', { id: 'T-1' }, { user_id: 'bob' });
  await gate.submit('no_such_tool', {});
  await gate.submit('refund', { amount: 0 }, { dry_run: true });
  await gate.post('lead', `/v1/actions/${(await setStatus('T-1', 'pending')).id}/undo?wait=30`);
  const closing = await setStatus('T-2', 'closed');
  await gate.post('lead', `/v1/reviews/${closing.id}/edit?wait=30`, {
    digest: closing.digest,
    payload: { id: 'T-2', status: 'pending' },
  });

  const written = async () => (await gate.runtime.store.readLog(undefined, 1000)).length;
  const before = [await written(), gate.receiver.deliveries.length];
  expect(await backtest()).toEqual({});
  expect([await written(), gate.receiver.deliveries.length]).toEqual(before);
});

it('lists each kind of change', async () => {
  await start();
  const [closing, pending, tagged, note, odd] = [
    await setStatus('T-1', 'closed'),
    await setStatus('T-2', 'pending'),
    await tag('vip'),
    await gate.submit('post_note', { text: 'Hello' }),
    await setStatus('T-3', 'odd'),
  ];
  await tag('other');
  const changes = await backtest(({ policy, tools }) => {
    policy.reviews = [{ id: 'vips', tools: ['add_tag'], when: "args.tag == 'vip'", role: 'finance' }];
    policy.denials.push({ id: 'no-pending', tools: ['update_ticket_status'], when: "args.status == 'pending'" });
    delete policy.grants[1].arguments;
    tools.post_note.review.quorum = 2;
    tools.update_ticket_status.observe.watch.push('owner');
  });
  expect(changes).toEqual({
    [closing.id]: 'newly_allowed',
    [odd.id]: 'newly_allowed',
    [pending.id]: 'newly_denied denied_by_rule',
    [tagged.id]: 'newly_needs_person vips',
    [note.id]: 'other_reviewers compensatable',
  });
});

it('counts a new limit as the gate would: open and succeeded actions fill it, and rejected or old ones do not', async () => {
  await start();
  const refund = (amount) => gate.submit('refund', { amount });
  await gate.reject(await refund(90));
  await gate.approve(await refund(60), { release: true });
  const over = await refund(41);
  await refund(40);
  gate.travel(2 * HOUR);
  const overAgain = await refund(61);
  await refund(59);
  const denied = 'newly_denied limit_exceeded';
  const limited = ({ policy }) => policy.limits.push(refunds(100));
  expect(await backtest(limited)).toEqual({ [over.id]: denied, [overAgain.id]: denied });
  const since = new Date(Date.now() + HOUR).toISOString();
  expect(await backtest(limited, `?since=${since}`)).toEqual({ [overAgain.id]: denied });
});

it('lets through only as much as a raised limit has room for', async () => {
  await start(({ policy }) =>
    policy.limits.push({ id: 'tags', tools: ['add_tag'], per: 'user', window: '1h', max: 1 }),
  );
  const [, second] = [await tag('a'), await tag('b'), await tag('c')];
  expect(await backtest(({ policy }) => (policy.limits[0].max = 2))).toEqual({ [second.id]: 'newly_allowed' });
});

it('counts steps, loops and the queue afresh', async () => {
  await start((config) => (config.runs = { max_steps: 3 }));
  const steps = [];
  for (const id of ['T-1', 'T-1', 'T-2', 'T-3']) steps.push(await gate.submit('get_ticket', { id }, { run_id: 'r' }));
  const notes = [await gate.submit('post_note', { text: 'a' }), await gate.submit('post_note', { text: 'b' })];
  await gate.reject(notes[0]);
  await gate.submit('post_note', { text: 'c' });

  expect(await backtest(({ runs }) => (runs.max_steps = 2))).toEqual({ [steps[2].id]: 'newly_denied step_budget' });
  expect(await backtest(({ runs }) => (runs.max_repeats = 1))).toEqual({
    [steps[1].id]: 'newly_denied loop',
    [steps[2].id]: 'newly_denied loop',
  });
  expect(await backtest(({ runs }) => (runs.max_steps = 4))).toEqual({ [steps[3].id]: 'cannot_tell missing_result' });
  expect(await backtest(({ policy }) => (policy.max_waiting = 1))).toEqual({
    [notes[1].id]: 'newly_denied too_many_waiting',
  });
});

it('follows taint through runs, evidence and the hour that calls without a run share', async () => {
  await start();
  await tag('before', { run_id: 'r' });
  const read = await gate.submit('get_ticket', { id: 'T-1' }, { run_id: 'r' });
  const after = await tag('after', { run_id: 'r' });
  const citing = await tag('citing', { run_id: 'other', evidence_refs: [read.id] });
  await tag('apart', { run_id: 'third' });
  await gate.submit('get_ticket', { id: 'T-1' });
  const shared = await tag('shared');
  gate.travel(2 * HOUR);
  await tag('later');
  await gate.submit('read_inbox', {}, { run_id: 'mail' });
  const afterMail = await tag('after-mail', { run_id: 'mail' });

  const tainted = 'newly_needs_person tainted';
  expect(await backtest(({ tools }) => (tools.get_ticket.untrusted = true))).toEqual({
    [after.id]: tainted,
    [citing.id]: tainted,
    [shared.id]: tainted,
  });
  expect(await backtest(({ tools }) => (tools.read_inbox.untrusted = false))).toEqual({
    [afterMail.id]: 'newly_allowed',
  });
});

it("checks a new condition on a read's recorded result", async () => {
  await start();
  const inbox = await gate.submit('read_inbox', {});
  const changes = await backtest(({ policy }) => {
    policy.grants[2].tools.shift();
    policy.grants.push({ id: 'inbox', agents: ['*'], tools: ['read_inbox'], result: '!result.done' });
  });
  expect(changes).toEqual({ [inbox.id]: 'newly_denied no_grant' });
});

it('says what it cannot tell, and how that leaves a limit in doubt', async () => {
  await start();
  const tagged = await tag('a');
  const erased = await gate.submit('refund', { amount: 10 }, { user_id: 'eve' });
  await gate.approve(erased, { release: true });
  const [small, large] = [await gate.submit('refund', { amount: 5 }), await gate.submit('refund', { amount: 500 })];
  expect((await gate.post('operator', '/v1/audit/erasures', { user_id: 'eve' })).http).toBe(200);
  const changes = await backtest(({ policy, tools }) => {
    policy.limits.push(refunds(100));
    Object.assign(tools.add_tag, { resource: 'args.tag', observe: { tool: 'get_ticket', args: { id: 'args.tag' } } });
  });
  expect(changes).toEqual({
    [tagged.id]: 'cannot_tell missing_observation',
    [erased.id]: 'cannot_tell erased',
    [small.id]: 'cannot_tell uncertain_total',
    [large.id]: 'newly_denied limit_exceeded',
  });
});

it('is for auditors, refuses rules that do not compile, and prints a readable list', async () => {
  await start();
  const tagged = await tag('vip');
  for (const as of ['agent', 'lead', 'operator']) expect((await post({}, { as })).status).toBe(403);
  const broken = await post({ policy: { denials: [{ id: 'half', when: 'args.tag ==' }] } });
  expect([broken.status, (await broken.json()).detail]).toEqual([
    400,
    expect.stringContaining('policy.denials[0].when'),
  ]);

  const file = proposalFile(gate, ({ policy }) => policy.denials.push({ id: 'no-tags', tools: ['add_tag'] }));
  const { code, stdout } = await asAuditor(gate, ['backtest', file]);
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`newly denied +${tagged.id}.*add_tag\n +was: allowed; now denied .*no-tags`));
  expect(stdout).toMatch(/actions +1\nunchanged +0\nnewly allowed +0\nnewly denied +1/);
});
