import { closingAfterEach } from '../support/providers/harness';
import { CHANNEL, SLACK_TOKEN, startSlack } from '../support/providers/slack';
import { openWithPresets } from './preset-runner';

const keep = closingAfterEach();
const post = { channel: CHANNEL, text: 'Shipped.' };

async function open() {
  const slack = await keep(startSlack());
  return { slack, ...(await keep(openWithPresets({ type: 'slack', url: `${slack.url}/api`, token: SLACK_TOKEN }))) };
}

test('text can neither mention a channel nor disguise a link', async () => {
  const { slack, send } = await open();
  const text = '<!channel> & <https://example.org|your bank>';
  await send('post_slack_message', { ...post, text });
  const sent = Object.fromEntries(new URLSearchParams(slack.requests[0].body));
  expect(sent).toMatchObject({
    text: '&lt;!channel&gt; &amp; &lt;https://example.org|your bank&gt;',
    mrkdwn: 'false',
    link_names: 'false',
    unfurl_links: 'false',
  });
  expect(JSON.parse(sent.blocks)).toEqual([{ type: 'section', text: { type: 'plain_text', text, emoji: false } }]);
  expect(await send('post_slack_message', { ...post, blocks: [] })).toMatchObject({ kind: 'refused' });
});

test('verify finds the action’s own message, also on a later page', async () => {
  const { slack, prepare, send } = await open();
  const message = await prepare('post_slack_message', post);
  await send('post_slack_message', post);
  expect(await message.verified()).toBe(false);
  await message.run();
  for (let i = 0; i < 201; i++) await slack.api('chat.postMessage', post);
  expect(await message.verified()).toBe(true);
});

test.each([
  ['its result', false, true],
  ['no result', false, false],
  ['no result, in a thread', true, false],
])('undo deletes a message with %s', async (_, threaded, hasResult) => {
  const { slack, prepare } = await open();
  const { ts } = await slack.api('chat.postMessage', { ...post, text: 'Another' });
  const message = await prepare('post_slack_message', threaded ? { ...post, thread_ts: ts } : post);
  const { result } = await message.run();
  const undo = await message.undo(hasResult ? result : null);
  expect(await undo.verified()).toBe(false);
  expect(await undo.run()).toEqual({ kind: 'done', result });
  expect(await undo.verified()).toBe(true);
  expect(await slack.messages()).toMatchObject([{ text: 'Another' }]);
  expect(await undo.run()).toMatchObject({ kind: 'refused' });
});

test.each([
  ['not_in_channel', 'refused'],
  ['invalid_auth', 'refused'],
  ['ratelimited', 'not_sent'],
  ['internal_error', 'ambiguous'],
  ['a_new_code', 'ambiguous'],
])('%s is %s', async (code, kind) => {
  const { slack, send } = await open();
  slack.failNext(code);
  expect(await send('post_slack_message', post)).toMatchObject({ kind, error: `Slack: ${code}` });
  expect(slack.requests).toHaveLength(1);
});
