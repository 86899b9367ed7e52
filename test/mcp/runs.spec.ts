import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { actionOf, callText, gateOf, postRaw, textOf, useClients } from './clients';

const MINUTE = 60_000;
const gate = useGate((config) => {
  config.agents.other.user = 'olga';
  config.runs = { max_steps: 25, max_repeats: 2 };
});
const connect = useClients();

const tag = (client) => client.call('add_tag', { tag: unique() });
const runOf = async (client) => gateOf(await client.call('read_inbox', { page: unique() })).run_id;

/** Whether the run in which a call took place is tainted. */
async function isTainted(result) {
  const { runs, names } = gate.runtime;
  return (await runs.load(names.run('agent', gateOf(result).run_id))).tainted;
}

test("the user is the header's, else the agent's, and never the model's", async () => {
  const userOf = async (options) => {
    const result = await (await connect(gate.url, options)).call('read_inbox', { user_id: 'mallory' });
    return (await actionOf(gate, result)).user_id;
  };
  expect(await userOf({ as: 'other', user: '' })).toBe('olga');
  expect(await userOf({ as: 'other', user: 'Zoë 李', via: 'bridge' })).toBe('Zoë 李');
});

test.each([
  { kind: '2025', via: 'http' },
  { kind: '2026', via: 'bridge' },
])('each connection of the $kind client by $via is a run of its own', async (way) => {
  const [one, two] = await Promise.all([connect(gate.url, way), connect(gate.url, way)]);
  expect(await runOf(one)).toBe(await runOf(one));
  expect(await runOf(two)).not.toBe(await runOf(one));
});

test('clients without a session share a run for each user, unless they name one', async () => {
  const run = async (options) => runOf(await connect(gate.url, { kind: '2026', ...options }));
  const user = unique();
  expect(await run({ user })).toBe(await run({ user }));
  expect(await run({ user: unique() })).not.toBe(await run({ user }));
  expect(await run({ user, run: 'chat-7' })).toBe('chat-7');
});

test('the evidence is the run itself, and then its last 20 delivered reads', async () => {
  const client = await connect(gate.url);
  const first = await actionOf(gate, await tag(client));
  expect(first.evidence_refs).toEqual([`run:${first.run_id}`]);

  const reads = [];
  for (let count = 0; count < 21; count++)
    reads.push(gateOf(await client.call('get_ticket', { id: unique() })).action_id);
  gate.receiver.ticket('theirs').owner = 'bob';
  await client.call('get_ticket', { id: 'theirs' });
  expect((await actionOf(gate, await tag(client))).evidence_refs).toEqual(reads.slice(1));
});

test('a sub-agent crosses the gate too, and shares the taint of the run that it is given', async () => {
  const run = unique();
  await (await connect(gate.url, { run })).call('read_inbox', {});
  const result = await tag(await connect(gate.url, { run, kind: '2026', via: 'bridge' }));
  expect(gateOf(result)).toMatchObject({ status: 'awaiting_review', run_id: run });
  expect(gate.receiver.effectsOf({ id: gateOf(result).action_id })).toEqual([]);
});

test("fetching another run's untrusted result taints the run that fetches it", async () => {
  const { action_id } = gateOf(await (await connect(gate.url)).call('read_inbox', {}));
  const client = await connect(gate.url);
  expect(await isTainted(await tag(client))).toBe(false);
  await client.call('deedgate_status', { action_id });
  expect(await isTainted(await client.call('get_ticket', { id: 'T-1' }))).toBe(true);
});

test.each(['2025', '2026'])('a day of the %s client outlasts the loop limit, and keeps its taint', async (kind) => {
  const user = unique();
  const id = unique();
  gate.receiver.ticket(id).owner = user;
  const client = await connect(gate.url, { kind, user });
  await client.call('read_inbox', {});
  const runs = new Set();
  for (let count = 0; count < 7; count++) {
    gate.travel(200 * MINUTE);
    const result = await client.call('get_ticket', { id });
    expect([gateOf(result).status, await isTainted(result)]).toEqual(['succeeded', true]);
    runs.add(gateOf(result).run_id);
  }
  expect(runs.size).toBe(4);

  // A process that has never seen the connection, as another replica has not, finds the same run.
  const { sessionId } = client.transport;
  await gate.restart();
  const headers = { 'deedgate-user': user, ...(sessionId && { 'mcp-session-id': sessionId }) };
  const { result } = await postRaw(gate.url, callText('get_ticket', `{"id":"${id}"}`), headers);
  expect([gateOf(result).run_id, await isTainted(result)]).toEqual([[...runs].at(-1), true]);
});

test('a runaway is stopped, and told when it may go on', async () => {
  const client = await connect(gate.url);
  const poll = () => client.call('get_ticket', { id: 'T-1' });
  const { requested_at } = await actionOf(gate, await poll());
  await poll();
  const when = new Date(Date.parse(requested_at) + 10 * MINUTE).toISOString();
  for (const stopped of [await poll(), await tag(client)]) {
    expect(gateOf(stopped).denial.code).toBe('loop');
    expect(textOf(stopped)).toContain(`work again at ${when}, and that the gate's runs.max_repeats sets this limit`);
  }
  gate.travel(10 * MINUTE);
  expect(gateOf(await poll()).status).toBe('succeeded');
});

test('a run that the host named, and a cancelled session, stay stopped', async () => {
  const named = await connect(gate.url, { run: unique() });
  for (let count = 0; count < 3; count++) await named.call('get_ticket', { id: 'T-1' });
  const session = await connect(gate.url);
  await gate.post('operator', `/v1/runs/${await runOf(session)}/cancel`);
  gate.travel(60 * MINUTE);
  expect(gateOf(await tag(named)).denial.code).toBe('loop');
  expect(textOf(await tag(session))).toMatch(/This run was cancelled.*once they reconnect/);
});
