import { storyOf } from '../../services/audit/src/evaluation/decisions';
import { replay } from '../../services/audit/src/evaluation/replay';
import { useGate } from '../support/gate';
import { asAuditor } from './history';

const gate = useGate(({ policy }) => {
  policy.limits.push({ id: 'one-note', tools: ['post_note'], per: 'run', window: '1h', max: 1 });
  policy.denials.push({
    id: 'later',
    tools: ['add_tag'],
    when: `now > timestamp(${Math.floor(Date.now() / 1000) + 3600})`,
  });
});
const replayOf = (run) => gate.get('auditor', `/v1/audit/runs/${run}/replay`);

it('derives every decision again under the rules and time of its day, and causes nothing', async () => {
  const submit = (tool, payload) => gate.submit(tool, payload, { run_id: 'busy' });
  await submit('get_ticket', { id: 'T-1' });
  await submit('add_tag', { tag: 'vip' });
  await submit('add_tag', {});
  await submit('post_note', { text: 'one' });
  await submit('post_note', { text: 'two' });
  await submit('read_inbox', {});
  const { id, digest } = await submit('update_ticket_status', { id: 'T-1', status: 'pending' });
  const edit = { digest, payload: { id: 'T-1', status: 'closed' } };
  await gate.approve(await gate.post('lead', `/v1/reviews/${id}/edit?wait=30`, edit));
  await gate.post('agent', '/v1/runs/busy/cancel');
  await gate.restart(({ policy }) => policy.denials.push({ id: 'no-reads', tools: ['get_ticket'] }));
  gate.travel(2 * 3_600_000);

  const deliveries = gate.receiver.deliveries.length;
  const { decisions } = await replayOf('busy');
  expect(decisions.map(({ tool, recorded, result }) => `${tool} ${recorded.outcome} ${result}`)).toEqual([
    'get_ticket allowed same',
    'get_ticket allowed same',
    'add_tag allowed same',
    'add_tag denied same',
    'post_note needs_person same',
    'post_note denied same',
    'read_inbox allowed same',
    'update_ticket_status needs_person same',
    'update_ticket_status needs_person same',
  ]);
  expect(gate.receiver.deliveries).toHaveLength(deliveries);
  const { code, stdout } = await asAuditor(gate, ['replay', 'busy']);
  expect([code, stdout]).toEqual([0, expect.stringContaining('Same: 9, different: 0')]);
});

it('reports a recorded decision that its inputs do not give', async () => {
  const { id } = await gate.submit('refund', { amount: 5 }, { run_id: 'wrong' });
  const [decision] = storyOf(await gate.runtime.actions.history(id)).decisions;
  decision.assessment.terms.requirements.release = false;
  expect(replay(decision, await gate.runtime.control.rulebooks())).toMatchObject({
    result: 'different',
    differences: [{ field: 'requirements', recorded: { release: false }, derived: { release: true } }],
  });
});

it("cannot derive an erased user's decisions, and says so", async () => {
  await gate.submit('refund', { amount: 5 }, { run_id: 'gone', user_id: 'eve' });
  await gate.post('operator', '/v1/audit/erasures', { user_id: 'eve' });
  expect((await replayOf('gone')).decisions).toMatchObject([{ result: 'erased' }]);
});

it('is for auditors, and knows no other run', async () => {
  expect((await gate.get('agent', '/v1/audit/runs/busy/replay')).http).toBe(403);
  expect(await asAuditor(gate, ['replay', 'none'])).toMatchObject({
    code: 1,
    stderr: 'error: There is no such run.\n',
  });
});
