import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { runCli } from '../support/process';

const gate = useGate();

function apply(change, flags = [], who = 'operator') {
  const config = JSON.parse(JSON.stringify(gate.config));
  change(config);
  const file = join(gate.dataDir, 'proposed.yaml');
  writeFileSync(file, JSON.stringify(config, null, 1));
  return runCli(['config', 'apply', ...flags, file], { env: { DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: tokenOf(who) } });
}

test('a dry run lists what a rulebook would do to waiting actions, and applying it does just that', async () => {
  const untouched = await gate.submit('post_note', { text: 'Fine' });
  const denied = await gate.submit('post_note', { text: 'Rude' });
  const freed = await gate.submit('update_ticket_status', { id: 'T-1', status: 'closed' });
  const raised = await gate.approve(await gate.submit('refund', { amount: 5 }));
  const change = ({ tools, policy }) => {
    policy.denials.push({ id: 'manners', tools: ['post_note'], when: "args.text == 'Rude'", message: 'Be kind.' });
    policy.reviews = [];
    tools.refund.review.quorum = 2;
  };

  expect(JSON.parse((await apply(change, ['--dry-run', '--json'])).stdout)).toMatchObject({
    applied: false,
    waiting: 4,
    affected: [
      { action_id: denied.id, change: 'denied' },
      { action_id: freed.id, change: 'runs_without_review' },
      { action_id: raised.id, change: 'needs_new_review', voided_reviews: 1 },
    ],
  });
  expect((await gate.look(denied)).status).toBe('awaiting_review');

  expect((await apply(change)).stdout).toMatch(/is denied: Be kind\.[^]*has replaced/);
  expect([(await gate.settled(denied)).status, (await gate.settled(freed)).status]).toEqual(['denied', 'succeeded']);
  expect(await gate.look(raised)).toMatchObject({ status: 'awaiting_review', counted_reviews: [] });
  expect((await gate.approve(untouched)).status).toBe('succeeded');
});

test('only an operator applies one, and it must fit the people of the running gate', async () => {
  expect(await apply(() => {}, [], 'lead')).toMatchObject({ code: 1, stderr: expect.stringContaining('operators') });
  const newRole = ({ people, tools }) => {
    people.lead.roles.push('legal');
    tools.refund.review.role = 'legal';
  };
  expect(await apply(newRole)).toMatchObject({ code: 1, stderr: expect.stringContaining('legal') });
});

test('a rulebook that comes without the command is checked all the same', async () => {
  const rulebook = { tools: { peek: { connector: 'desk', risk: 'read-only', resource: 'args.' } } };
  expect(await gate.post('operator', '/v1/control/rulebook', { rulebook })).toMatchObject({
    http: 400,
    detail: expect.stringContaining('Syntax error'),
  });
});
