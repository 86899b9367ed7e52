import { unique } from '../support/callers';
import { sendJson, serve } from '../support/providers/harness';
import { eventually } from '../support/wait';
import { buttonsOf, textOf, useOffice } from './office';

const office = useOffice((config) => (config.tools.refund.review.quorum = 2));

async function waiting(tool = 'post_note', payload = { text: unique() }, more = {}) {
  const action = await office.gate.submit(tool, payload, more);
  const message = await office.message(action);
  const [approve, reject] = buttonsOf(message);
  return { action, message, approve, reject };
}

const shows = (action, text, index = 0) =>
  eventually(async () => {
    const message = (await office.messages(action))[index];
    expect(textOf(message)).toContain(text);
    return message;
  });

test('Approve runs the effect as the person who clicked, and the message says so', async () => {
  const { action, message, approve } = await waiting();
  expect(message.text).toBe('Review needed: post_note by agent');
  expect(textOf(message)).toContain(action.payload.text);
  expect(await office.click('lead', approve)).toBe('Your decision is recorded.');
  expect(await office.gate.settled(action)).toMatchObject({ status: 'succeeded', reviews: [{ reviewer_id: 'lead' }] });
  expect(buttonsOf(await shows(action, 'Status: succeeded. Approved by lead.'))).toEqual([]);
});

test('Reject rejects', async () => {
  const { action, reject } = await waiting();
  await office.click('lead2', reject);
  await shows(action, 'Status: rejected. Rejected by lead2.');
});

test('a click without the role, by a stranger or for oneself is refused and recorded', async () => {
  const { action, approve } = await waiting(undefined, undefined, { user_id: 'lead2' });
  expect(await office.click('treasurer', approve)).toContain('none of the roles');
  expect(await office.click('stranger', approve)).toContain('nobody whose slack_user is U4');
  expect(await office.click('lead2', approve)).toContain('your own behalf');
  const history = await office.gate.runtime.actions.history(action.id);
  expect(history.filter(({ type }) => type === 'review.refused').map(({ data }) => data.reviewer_id)).toEqual([
    'treasurer',
    'slack:U4',
    'lead2',
  ]);
  expect(await office.gate.look(action)).toMatchObject({ status: 'awaiting_review', reviews: [] });
});

test('a click that is not signed, or was signed long ago, counts for nothing', async () => {
  const { action, approve } = await waiting();
  for (const fault of [{ secret: 'another' }, { ageMs: 360_000 }, { ageMs: -360_000 }, { ageMs: NaN }])
    expect(await office.press('lead', approve, fault)).toBe(401);
  expect((await office.gate.post(undefined, '/slack/interactions')).http).toBe(401);
  expect((await office.gate.look(action)).reviews).toEqual([]);
});

test('after a restart, an old button works if the action waits, and else shows the true status', async () => {
  const [first, second] = [await waiting(), await waiting()];
  await office.gate.restart();
  await office.gate.reject(first.action, { as: 'lead3' });
  expect(await office.click('lead', first.approve)).toMatch(/did not count.*Status: rejected. Rejected by lead3/);
  expect(buttonsOf(await shows(first.action, 'Status: rejected'))).toEqual([]);
  await office.click('lead', second.approve);
  await shows(second.action, 'Status: succeeded');
  expect(await office.messages(second.action)).toHaveLength(1);
});

test('a button approves only what its message showed', async () => {
  const { action, approve } = await waiting();
  await office.gate.post('lead3', `/v1/reviews/${action.id}/edit`, {
    digest: action.digest,
    payload: { text: 'Edited' },
  });
  const second = await office.message(action, 2);
  expect(second.text).toContain('Changed, and needs review again');
  expect(await office.click('lead', approve)).toContain('changed since you saw it');
  expect(buttonsOf(await shows(action, 'A newer message'))).toEqual([]);
  await office.click('lead', buttonsOf(second)[0]);
  expect(await office.gate.settled(action)).toMatchObject({ status: 'succeeded', payload: { text: 'Edited' } });
});

test('clicks reach a quorum, but release nothing', async () => {
  const { action, approve } = await waiting('refund', { amount: 7 });
  expect(approve.confirm.text.text).toContain('cannot be undone');
  await office.click('lead', approve);
  expect(await office.click('lead', approve)).toContain('already approved');
  expect(buttonsOf(await shows(action, 'Approved by lead. Waits for support-lead'))).toHaveLength(2);
  expect(await office.click('lead2', approve)).toContain('released in the console');
  const release = await office.message(action, 2);
  expect([release.text, buttonsOf(release)]).toEqual([expect.stringContaining('needs release'), []]);
  await office.click('lead2', approve);
  expect((await office.gate.look(action)).status).toBe('awaiting_release');
});

test("an agent's text is never markup, and cannot pass for the gate's", async () => {
  const text = '<!channel> *bold* <https://example.com|Open in the console>';
  const { message } = await waiting('post_note', { text }, { reason: 'Fine.\nPayload: {}' });
  const holders = message.blocks.filter((block) => JSON.stringify(block).includes('bold'));
  expect(holders).toMatchObject([{ text: { type: 'plain_text', text: expect.stringContaining(text) } }]);
  expect(textOf(message).match(/^Payload:/gm)).toHaveLength(1);
  expect(message.text).not.toContain('bold');
});

test('a click is acknowledged while its decision still waits for the store', async () => {
  const { action, approve } = await waiting();
  let letGo;
  const held = new Promise((resolve) => (letGo = resolve));
  const holding = office.gate.runtime.actions.update(action.id, 'review', () => held);
  expect(await office.press('lead', approve)).toBe(200);
  letGo([]);
  await holding;
  await shows(action, 'Status: succeeded');
});

test("Slack's refusal is recorded, and its Retry-After is kept", async () => {
  const { gate } = office;
  const statuses = [429];
  const limited = await serve((_, response) =>
    sendJson(response, statuses.shift() ?? 200, { ok: false, error: 'not_in_channel' }, { 'retry-after': '3600' }),
  );
  const { url } = gate.config.notices.slack;
  const failures = async (action) =>
    (await office.records('slack', action)).filter(({ type }) => type === 'notice.failed');
  try {
    await gate.restart(({ notices }) => (notices.slack.url = limited.url));
    const action = await gate.submit('post_note', { text: unique() });
    const { data } = await eventually(async () => (await failures(action)).at(0) ?? Promise.reject());
    expect(data.error).toContain('rate_limited');
    expect(Date.parse(data.retry_at) - Date.parse(action.requested_at)).toBeGreaterThanOrEqual(3_600_000);
    gate.travel(3_600_000);
    await eventually(async () => expect((await failures(action))[1].data.error).toBe('not_in_channel'));
    await gate.restart(({ notices }) => (notices.slack.url = url));
    await office.message(action);
  } finally {
    await limited.close();
  }
});

test('a role can have a channel of its own', async () => {
  const { channel } = await office.slack.api('conversations.create', { name: 'leads' });
  await office.gate.restart((config) => (config.notices.slack.channels = { 'support-lead': channel.id }));
  const action = await office.gate.submit('post_note', { text: unique() });
  await eventually(async () =>
    expect(JSON.stringify(await office.slack.api('conversations.history', { channel: channel.id }))).toContain(
      action.id,
    ),
  );
  expect(await office.messages(action)).toEqual([]);
});
