import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { CLI, runCli } from '../support/process';
import { callText, textOf } from './clients';

const gate = useGate();
const list = '{"jsonrpc":"2.0","id":"list","method":"tools/list"}';

/** Gives the bridge all its input at once, and reads its replies, by id, until it ends. */
async function bridged(input, env = {}) {
  const child = spawn(process.execPath, [CLI, 'mcp'], {
    env: { DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: tokenOf('agent'), DEEDGATE_USER: 'ann', ...env },
  });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const replies = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return { code, stderr, replies: Object.fromEntries(replies.map((reply) => [reply.id, reply])) };
}

test('lines reach the gate as they were written, and a bad one harms no other', async () => {
  gate.receiver.on('add_tag', ({ payload }) => payload);
  const lines = [
    `\ufeff${callText('add_tag', '{"tag":"Å 😀 \u2028"}', 1)}`,
    '',
    callText('refund', '{"amount":9007199254740993}', 2),
    'not JSON',
    callText('add_tag', `{"tag":"${'x'.repeat(330_000)}"}`, 3),
    callText('line\\nbreak', '{}', 4),
  ];
  const { code, replies } = await bridged(lines.join('\r\n'), { DEEDGATE_URL: `${gate.url}/mcp/` });
  expect(replies[1].result.structuredContent).toEqual({ tag: 'Å 😀 \u2028' });
  expect(textOf(replies[2].result)).toContain('send it as a string');
  expect(replies.null.error.code).toBe(-32700);
  expect(textOf(replies[3].result)).toContain('is larger than 327680 bytes');
  expect(textOf(replies[4].result)).toMatch(/^Refused/);
  expect(code).toBe(0);
});

test('a request that the client gave up on is not answered', async () => {
  const cancel = '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}';
  const { replies } = await bridged([callText('read_inbox', '{}'), cancel, list, ''].join('\n'));
  expect(Object.keys(replies)).toEqual(['list']);
});

test('a call that was cut off is told apart from a gate that is down', async () => {
  const server = createServer((request) => request.socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = { DEEDGATE_URL: `http://127.0.0.1:${server.address().port}` };
  const cut = await bridged(callText('add_tag', '{}'), env);
  await once(server.close(), 'close');
  expect(textOf(cut.replies[1].result)).toContain('may or may not have recorded this');

  const { replies, stderr } = await bridged(`${list}\n${callText('add_tag', '{}')}`, env);
  for (const said of [replies.list.error.message, textOf(replies[1].result), stderr])
    expect(said).toMatch(/cannot be reached.*nothing was done. Start it with "deedgate serve"/);
});

test("a token that is missing, or is not an agent's, is named as the cause", async () => {
  expect(await runCli(['mcp'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('Set DEEDGATE_TOKEN'),
  });
  const { replies, stderr } = await bridged(list, { DEEDGATE_TOKEN: tokenOf('lead') });
  expect(replies.list.error.message).toContain('DEEDGATE_TOKEN is not the token of an agent');
  expect(stderr).not.toContain(tokenOf('lead'));
});
