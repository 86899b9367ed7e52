import { RunTrace } from '@deedgate/contracts';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';
import { audit, busyDay } from './support';

const gate = useGate((config) => void (config.runs = { max_repeats: 2 }));

async function inRun(steps) {
  const run_id = unique('run');
  const user_id = 'ann';
  await steps((tool, payload, more) => gate.submit(tool, payload, { run_id, user_id, ...more }));
  return audit(gate, `runs/${run_id}`);
}
const listed = async (query) => (await audit(gate, `runs?limit=500&${query}`)).items.map(({ run_id }) => run_id);

test('a trace has every call in order, and what the agent reported', async () => {
  const day = await busyDay(gate, 'bob', 'b');
  const trace = await audit(gate, `runs/${day.run_id}`);
  expect(RunTrace.parse(trace)).toMatchObject({
    run_id: day.run_id,
    user_id: 'bob',
    agent: 'agent',
    model: 'a-model',
    input: 'input-b',
    final_answer: 'answer-b',
    cost: { input_tokens: 10, output_tokens: 2 },
    stop_reason: 'completed',
    tool_calls: [
      {
        tool: 'get_ticket',
        arguments: { id: 'T-b' },
        authorized: true,
        result_summary: expect.stringContaining('state-b'),
      },
      { tool: 'update_ticket_status', authorized: true, latency_ms: expect.any(Number) },
      { tool: 'add_tag', authorized: true },
      { tool: 'add_tag', authorized: true, status: 'undone' },
      { tool: 'refund', authorized: true },
      { tool: 'post_note', authorized: false, status: 'rejected' },
      { tool: 'update_ticket_status', authorized: false, result_summary: expect.stringMatching(/^denied/) },
      { tool: 'post_note', authorized: false, latency_ms: null },
    ],
  });
  expect((await audit(gate, 'runs?user=bob')).items).toMatchObject([
    { run_id: day.run_id, user_id: 'bob', steps: 8, stop_reason: 'completed', failures: ['authorization', 'product'] },
  ]);
});

test.each([
  ['format', (call) => call('add_tag', { tag: 7 })],
  ['tool_selection', (call) => call('no_such_tool', {})],
  ['authorization', (call) => call('remove_tag', { tag: unique() })],
  [
    'tool_execution',
    async (call) => {
      gate.receiver.on('add_tag', () => ({ error: 'full' }));
      await call('add_tag', { tag: unique() });
    },
  ],
  [
    'security',
    async (call) => {
      await call('read_inbox', {});
      await call('remove_tag', { tag: unique() });
    },
  ],
  [
    'loop',
    async (call) => {
      for (let turn = 0; turn < 5; turn++) await call('get_ticket', { id: 'T-1' });
    },
  ],
  [
    'state',
    async (call) => {
      const id = unique('T');
      const closing = await call('update_ticket_status', { id, status: 'closed' });
      gate.receiver.ticket(id).status = 'pending';
      await gate.approve(closing, { wait: 0 });
      await eventually(async () => expect((await gate.look(closing)).round).toBe(2));
    },
  ],
])('the log shows a failure of kind %s', async (kind, steps) => {
  const { failures, run_id } = await inRun(steps);
  expect(failures).toMatchObject([{ kind }]);
  expect(await listed(`failure=${kind}`)).toContain(run_id);
  expect(await listed('failure=memory')).not.toContain(run_id);
});

test('a person labels a failure and withdraws the label, unseen by the agent', async () => {
  const { run_id, tool_calls } = await inRun((call) => call('get_ticket', { id: 'T-1' }));
  const [{ action_id }] = tool_calls;
  const label = (body) =>
    gate.post('auditor', `/v1/audit/runs/${run_id}/labels`, { kind: 'model', action_id, ...body });
  expect(await listed('failure=any')).not.toContain(run_id);

  expect((await label({ note: 'Made it up.' })).failures).toEqual([
    { kind: 'model', action_id, detail: 'Made it up.', labelled_by: 'person:auditor' },
  ]);
  expect(await listed('failure=any')).toContain(run_id);
  expect((await gate.get('agent', `/v1/audit/runs/${run_id}`)).failures).toEqual([]);
  expect((await label({ action_id: 'act_other' })).http).toBe(400);

  expect((await label({ remove: true })).failures).toEqual([]);
  expect(await listed('failure=any')).not.toContain(run_id);
});

test("a run id belongs to its agent, who cannot read another's trace", async () => {
  const { run_id } = await inRun((call) => call('get_ticket', { id: 'T-1' }));
  expect((await gate.get('other', `/v1/audit/runs/${run_id}?agent=agent`)).http).toBe(404);

  await gate.submit('get_ticket', { id: 'T-2' }, { run_id, as: 'other' });
  expect((await audit(gate, `runs/${run_id}`)).code).toBe('ambiguous_run');
  expect((await audit(gate, `runs/${run_id}?agent=other`)).tool_calls).toMatchObject([{ arguments: { id: 'T-2' } }]);
});

test('a trace does not show the agent a result that policy withheld', async () => {
  gate.receiver.ticket('T-private').owner = 'someone-else';
  const { run_id } = await inRun((call) => call('get_ticket', { id: 'T-private' }));
  const trace = await gate.get('agent', `/v1/audit/runs/${run_id}`);
  expect(trace.tool_calls).toMatchObject([{ authorized: false }]);
  expect(JSON.stringify(trace)).not.toContain('someone-else');
});
