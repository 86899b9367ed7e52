import { useGate } from '../support/gate';

const gate = useGate(({ agents, people, tools }) => {
  delete agents.proposer;
  delete people.operator;
  delete tools.add_tag.review;
  tools.read_inbox.untrusted = false;
});

test('an action that comes to wait for a role that nobody holds raises an alert', async () => {
  const tag = (name) => gate.submit('add_tag', { tag: name });
  await tag('first');
  await tag('second');
  const replay = await tag('first');
  expect(replay).toMatchObject({ status: 'awaiting_review' });
  await gate.submit('post_note', { text: 'For a role that is held' });
  expect(gate.logs.filter(({ alert }) => alert)).toMatchObject([{ action: replay.id, role: 'operator' }]);
});
