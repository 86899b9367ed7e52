import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/wait';
import { useShop } from './shop';

const shop = useShop();
let hosts, agentsHost;
beforeAll(async () => {
  for (const file of ['hosts.mjs', 'scripted-models.mjs']) cpSync(join(__dirname, file), join(shop.built.folder, file));
  ({ hosts, agentsHost } = await shop.built.load('hosts.mjs'));
});

const refund = (call, amount, more = {}) => [call, 'refund', { id: shop.order, amount, ...more }];
const note = (call, text) => [call, 'set_note', { id: shop.order, note: text }];
const approve = (action) => shop.lead.approve(action, { wait: 30 });
/** The same run as another process would have it. */
const anew = (run) => shop.run({ id: run.id });
const amounts = () => shop.writes.map(({ amount }) => amount);
const byAmount = (actions) => actions.toSorted((a, b) => a.payload.amount - b.payload.amount);

describe.each([
  'AI SDK, generating',
  'AI SDK, streaming',
  'OpenAI Agents',
  'LangGraph, one task a turn',
  'LangGraph, one task a call',
])('%s', (name) => {
  let host, run;
  beforeEach(() => {
    host = hosts[name];
    run = shop.run();
  });

  test('reads, pauses for a person, resumes in a new process, and reports its trace', async () => {
    const turns = [
      [['read', 'orders_get', { id: shop.order }]],
      [note('first', 'vip')],
      [refund('second', 5, { deedgate_reason: 'It came broken.' })],
    ];
    const paused = await host.start(run, turns);
    const [first] = await shop.waiting(1);
    expect(shop.writes).toEqual([]);

    const resumed = host.resume(anew(run), turns, paused.saved);
    await approve(first);
    const { saved } = await resumed;
    const [second] = await shop.waiting(1);
    await approve(second);
    const { told } = await host.resume(anew(run), turns, saved);

    expect(second).toMatchObject({ run_id: run.id, reason: 'It came broken.', evidence_refs: [told.read.action_id] });
    expect(told.first).toMatchObject({ status: 'succeeded', action_id: first.id });
    expect(told.second).toMatchObject({ status: 'succeeded', result: { done: { amount: 5 } } });
    expect(shop.writes.map(({ tool }) => tool)).toEqual(['set_note', 'refund']);
    await eventually(async () =>
      expect(await shop.gate.auditor('auditor').trace(run.id)).toMatchObject({
        user_id: shop.user,
        tool_calls: [{ tool: 'orders.get' }, { tool: 'set_note' }, { tool: 'refund' }],
        final_answer: JSON.stringify(told),
        cost: { input_tokens: 40, output_tokens: 8 },
        stop_reason: 'completed',
      }),
    );
  });

  test('runs an allowed effect without a pause, also when a later turn repeats it', async () => {
    const { told } = await host.start(run, [[note('a', 'x')], [note('b', 'y')], [note('c', 'x')]]);
    expect(told.c.status).toBe('succeeded');
    expect(shop.writes.map((write) => write.note)).toEqual(['x', 'y', 'x']);
  });

  test('gives each call of a batch its own outcome, when they are decided in reverse order', async () => {
    const turns = [[note('free', 'x'), refund('a', 1), refund('b', 2), refund('c', 3)]];
    let { saved } = await host.start(run, turns);
    const [a, b, c] = byAmount(await shop.waiting(3));
    // The AI SDK resumes only when every call has its answer.
    const resumeEarly = async () => ({ saved } = (await host.again?.(anew(run), turns, saved)) ?? { saved });
    await approve(await shop.lead.edit(c, { id: shop.order, amount: 30 }, { wait: 30 }));
    await resumeEarly();
    await shop.lead.reject(b, { comment: 'Refunded last week.' });
    await resumeEarly();
    await approve(a);

    const { told } = await host.resume(anew(run), turns, saved);
    expect(told.free.status).toBe('succeeded');
    expect(told.a).toMatchObject({ action_id: a.id, result: { done: { amount: 1 } } });
    expect(told.b.message).toMatch(/rejected.*Refunded last week/);
    expect(told.c).toMatchObject({ message: expect.stringContaining('changed'), payload: { amount: 30 } });
    expect(amounts()).toEqual([undefined, 30, 1]);
    await shop.waiting(0);
  });

  test('tells the model of a denial, a bad call and a number that would be rounded; no reviewer sees them', async () => {
    const { told } = await host.start(run, [
      [refund('big', 5000), refund('typo', 'five'), refund('huge', 2 ** 53), refund('as', 5, { user_id: 'boss' })],
    ]);
    expect(told.big).toMatchObject({ status: 'denied', message: expect.stringContaining('Refunds stop at 1000.') });
    expect(told.typo.message).toContain('amount');
    expect(told.huge).toMatchObject({ status: 'refused', message: expect.stringContaining('send it as a string') });
    expect(told.as.message).toContain('user_id');
    await shop.waiting(0);
    expect(shop.writes).toEqual([]);
  });

  test("counts the framework's own approval for nothing", async () => {
    const turns = [[refund('a', 1)]];
    const { saved } = await host.start(run, turns);
    const again = anew(run);
    const settled = jest.spyOn(again.agent, 'settled');
    const forced = host.force(again, turns, saved);
    await eventually(() => expect(settled).toHaveBeenCalled());
    await shop.lead.reject((await shop.waiting(1))[0]);
    expect((await forced).told.a.status).toBe('rejected');
    expect(shop.writes).toEqual([]);
  });

  test('does not ask again for a call that was withdrawn during the pause', async () => {
    const turns = [[refund('a', 1)]];
    const { saved } = await host.start(run, turns);
    await run.agent.cancel((await shop.waiting(1))[0].id);
    expect((await host.resume(anew(run), turns, saved)).told.a.message).toContain('cancelled');
    await shop.waiting(0);
  });

  test('answers a refund that is planned afresh after an unknown outcome with that outcome', async () => {
    const turns = [[refund('a', 1, { id: 'crash' })], [refund('b', 1, { id: 'crash', deedgate_reason: 'Retry.' })]];
    const { saved } = await host.start(run, turns);
    await approve((await shop.waiting(1))[0]);
    const { told } = await host.resume(anew(run), turns, saved);
    expect(told.b).toMatchObject({ status: 'unknown', action_id: told.a.action_id });
    expect(amounts()).toEqual([1]);
  });

  test("resumes a call that repeated another run's waiting request, with one delivery", async () => {
    const turns = [[refund('a', 1)]];
    const { id } = await shop.run().request('refund', { id: shop.order, amount: 1 });
    const { saved } = await host.start(run, turns);
    await approve((await shop.waiting(1))[0]);
    expect((await host.resume(anew(run), turns, saved)).told.a).toMatchObject({ action_id: id, status: 'succeeded' });
    expect(amounts()).toEqual([1]);
  });

  test('pauses during a halt', async () => {
    const operator = shop.gate.reviewer('operator');
    const turns = [[note('a', 'x')]];
    await operator.halt({ reason: 'A drill' });
    const { saved } = await host.start(run, turns, { patience: 0.1 }).finally(() => operator.resume());
    expect((await host.resume(anew(run), turns, saved)).told.a.status).toBe('succeeded');
    expect(shop.writes).toHaveLength(1);
  });

  test('tells a review-only agent how to give its reason', async () => {
    const { told } = await host.start(shop.run({}, 'adviser'), [[note('a', 'x')]]);
    expect(told.a).toMatchObject({ status: 'denied', message: expect.stringContaining('deedgate_reason') });
  });
});

test('arguments that changed during the pause are a new action, and the stored ones run', async () => {
  const [host, run] = [hosts['AI SDK, generating'], shop.run()];
  const turns = [[refund('a', 1)]];
  const { saved } = await host.start(run, turns);
  await approve((await shop.waiting(1))[0]);
  const resumed = host.force(anew(run), turns, saved.replace('"amount":1', '"amount":900'));
  await eventually(async () => expect((await shop.waiting(1))[0].payload.amount).toBe(900));
  await shop.lead.reject((await shop.waiting(1))[0]);
  expect((await resumed).told.a.status).toBe('rejected');
  expect(amounts()).toEqual([1]);
});

test("a sub-agent's call crosses the gate too", async () => {
  const [host, run] = [agentsHost(true), shop.run()];
  const turns = [[refund('a', 1)]];
  const { saved } = await host.start(run, turns);
  const [action] = await shop.waiting(1);
  expect(shop.writes).toEqual([]);
  await approve(action);
  expect((await host.resume(anew(run), turns, saved)).told.sub.a.status).toBe('succeeded');
  expect(amounts()).toEqual([1]);
});

test('an OpenAI Agents run that is resumed with nothing marked can still be saved and resumed', async () => {
  const [host, run] = [agentsHost(false), shop.run()];
  const turns = [[refund('a', 1), refund('b', 2)]];
  const paused = await host.start(run, turns);
  const [a, b] = byAmount(await shop.waiting(2));
  await approve(b);
  const { saved } = await host.unmarked(anew(run), turns, paused.saved);
  await approve(a);
  expect((await host.resume(anew(run), turns, saved)).told).toMatchObject({
    a: { action_id: a.id },
    b: { action_id: b.id },
  });
});

test("a gated call in LangGraph leaves a resume value to the host's own interrupt", async () => {
  const { Command, interrupt, isInterrupted, MemorySaver } = await nativeImport('@langchain/langgraph');
  const { createReactAgent } = await nativeImport('@langchain/langgraph/prebuilt');
  const { tool } = await nativeImport('@langchain/core/tools');
  const { chatModel } = await shop.built.load('scripted-models.mjs');
  const { gatedTools } = await shop.built.load('dist/sdk/langchain.js');
  const askUser = tool(() => ({ answer: interrupt('Which address?') }), {
    name: 'ask_user',
    schema: { type: 'object' },
  });
  const graph = createReactAgent({
    llm: await chatModel([[refund('a', 1), ['own', 'ask_user', {}]]]),
    tools: [...(await gatedTools(shop.run())), askUser],
    checkpointer: new MemorySaver(),
  });
  const thread = { configurable: { thread_id: shop.user } };
  await graph.invoke({ messages: ['Help me.'] }, thread);
  const [action] = await shop.waiting(1);

  const answered = await graph.invoke(new Command({ resume: 'Home' }), thread);
  expect(answered.__interrupt__).toMatchObject([{ value: { deedgate: { tool: 'refund', action_id: action.id } } }]);
  await approve(action);
  const state = await graph.invoke(null, thread);
  expect(isInterrupted(state)).toBe(false);
  expect(JSON.parse(state.messages.at(-1).text)).toMatchObject({ a: { status: 'succeeded' }, own: { answer: 'Home' } });
});

test('a LangChain tool waits in place outside a graph', async () => {
  const { gatedTools } = await shop.built.load('dist/sdk/langchain.js');
  const tool = (await gatedTools(shop.run())).find(({ name }) => name === 'refund');
  const answer = tool.invoke({ id: shop.order, amount: 1 });
  await approve((await shop.waiting(1))[0]);
  expect(JSON.parse(await answer).status).toBe('succeeded');
});
