import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { listMcpTools } from '../../services/execution/src/connectors';
import { callOf, closingAfterEach, connect, PATIENT } from '../support/providers/harness';
import { FILESYSTEM_SERVER, MCP_SERVER, startMcpHttp } from '../support/providers/mcp';
import { eventually } from '../support/wait';

const keep = closingAfterEach();
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deedgate-mcp-')));
afterAll(() => rmSync(folder, { recursive: true }));

const child = (env = {}) => ({ command: process.execPath, args: [MCP_SERVER], env });

async function open(entry) {
  const logged = [];
  const connector = await keep(connect({ type: 'mcp', ...entry }, pino({}, { write: (line) => logged.push(line) })));
  const send = (tool, args = {}, more = {}) => connector.call(callOf(tool, args, more), PATIENT);
  return { connector, logged, send, about: async () => (await send('about')).result };
}

test('the filesystem server: listed schemas match, and text, images and errors pass through', async () => {
  const server = { command: process.execPath, args: [FILESYSTEM_SERVER, folder] };
  const [tools, { send }] = await Promise.all([listMcpTools(server), open(server)]);
  const use = (tool, args) => send(tool, args, { input: tools.find(({ name }) => name === tool).inputSchema });
  const path = join(folder, 'note.txt');

  expect(await use('write_file', { path, content: 'hello' })).toMatchObject({ kind: 'done' });
  expect(await use('edit_file', { path, edits: [{ oldText: 'h', newText: 'j' }] })).toMatchObject({ kind: 'done' });
  expect(readFileSync(path, 'utf8')).toBe('jello');
  expect(await use('read_text_file', { path })).toEqual({
    kind: 'done',
    result: { content: 'jello' },
    raw: { content: [{ type: 'text', text: 'jello' }], structuredContent: true },
  });
  expect((await use('list_allowed_directories', {})).result.content).toContain(folder);

  writeFileSync(join(folder, 'dot.png'), Buffer.from([137, 80, 78, 71]));
  const { raw } = await use('read_media_file', { path: join(folder, 'dot.png') });
  expect(raw.content).toEqual([{ type: 'image', mimeType: 'image/png', data: 'iVBORw==' }]);

  expect(await use('read_text_file', { path: join(folder, 'absent') })).toMatchObject({
    kind: 'ambiguous',
    answered: true,
    result: { text: expect.stringContaining('ENOENT') },
    raw: { isError: true },
  });
});

test('an answer which says that the work has not ended is no success', async () => {
  const { send } = await open(child());
  expect((await send('unchecked', { structuredContent: { done: true } })).kind).toBe('done');
  for (const answer of [{ task: { status: 'working' } }, { inputRequests: {} }, { requestState: 'half way' }])
    expect((await send('unchecked', answer)).kind).toBe('ambiguous');
});

test('a result is structured content, parsed JSON or text, exact and bounded', async () => {
  const { connector, send } = await open(child());
  const reply = (...texts) => send('reply', { content: texts.map((text) => ({ type: 'text', text })) });
  expect((await reply('{"a":1}')).result).toEqual({ a: 1 });
  expect((await reply('one', 'two')).result).toEqual({ text: 'one\ntwo' });
  expect((await send('long_id')).result).toEqual({ id: '9007199254740993' });
  expect(await reply('x'.repeat(200_000))).toEqual({
    kind: 'done',
    result: { text: 'x'.repeat(200_000) },
    raw: { content: [{ type: 'text', text: { path: ['text'] } }] },
  });
  expect(await send('image', { bytes: 500_000 })).toEqual({
    kind: 'done',
    result: { text: '' },
    raw: { left_out: 'image/png of 488 KiB' },
  });
  expect(await send('throw')).toMatchObject({
    kind: 'ambiguous',
    answered: true,
    error: expect.stringContaining('went wrong'),
  });
  expect(await connector.call(callOf('hang', {}), 100)).toEqual({
    kind: 'ambiguous',
    error: expect.stringContaining('timed out'),
  });
  expect(await send('record')).toMatchObject({ kind: 'done' });
});

test('a child sees only its own environment, and cannot repeat the secrets in it', async () => {
  const env = { API_TOKEN: 'open-sesame', DATABASE: 'postgres://gate:hunter22@db/shop', ROOT: folder };
  const { about } = await open({ ...child(env), cwd: folder });
  const seen = await about();
  const inherited = /^(HOME|LOGNAME|PATH|SHELL|TERM|USER|__CF_\w+)$/;
  expect(Object.fromEntries(Object.entries(seen.env).filter(([name]) => !inherited.test(name)))).toEqual({
    API_TOKEN: '[secret]',
    DATABASE: 'postgres://gate:[secret]@db/shop',
    ROOT: folder,
  });
  expect(seen.cwd).toBe(folder);
});

test('a child that dies in a call leaves it ambiguous, is reported, and is restarted', async () => {
  const { send, about, logged } = await open(child({ API_TOKEN: 'open-sesame' }));
  const { pid } = await about();
  const outcome = await send('crash');
  expect(outcome).toEqual({ kind: 'ambiguous', error: expect.any(String) });
  expect((await about()).pid).not.toBe(pid);
  expect(logged).toEqual([expect.stringContaining('Crashed with [secret]')]);
});

test('a call that cannot be written is not sent, and the next one gets a new child', async () => {
  const { send, about } = await open(child());
  const { pid } = await about();
  await send('stop_reading');
  expect(await send('record')).toMatchObject({ kind: 'not_sent' });
  expect((await about()).pid).not.toBe(pid);
  expect(() => process.kill(pid, 0)).toThrow();
});

test('a command that does not start sends nothing, and says why', async () => {
  const { send } = await open({ command: join(folder, 'absent') });
  expect(await send('record')).toEqual({ kind: 'not_sent', error: expect.stringContaining('ENOENT') });
  const failing = {
    command: process.execPath,
    args: ['-e', 'console.error("No " + process.env.KEY)'],
    env: { KEY: 'open-sesame' },
  };
  await expect(listMcpTools(failing)).rejects.toThrow('No [secret]');
});

test('closing ends the child, also while it starts', async () => {
  const pidFile = join(folder, 'pid');
  const script = `require('fs').writeFileSync(process.argv[1], String(process.pid)); process.stdin.resume()`;
  const { connector } = await open({ command: process.execPath, args: ['-e', script, pidFile] });
  expect(await connector.call(callOf('record', {}), 50)).toMatchObject({ kind: 'not_sent' });
  await eventually(() => expect(readFileSync(pidFile, 'utf8')).toMatch(/\d/));
  await connector.close();
  await eventually(() => expect(() => process.kill(Number(readFileSync(pidFile, 'utf8')), 0)).toThrow());
});

test.each(['serve', 'reject'])('a changed tool is refused once announced (older clients: %s)', async (LEGACY) => {
  const TOOLS_FILE = join(folder, 'tools.json');
  const offer = (properties) =>
    writeFileSync(TOOLS_FILE, JSON.stringify([{ name: 'pay', inputSchema: { type: 'object', properties } }]));
  const input = { type: 'object', properties: { amount: { type: 'number' } } };
  offer({ amount: { type: 'number' }, to: { type: 'string' } });
  const { send, about, logged } = await open(child({ TOOLS_FILE, LEGACY }));
  const pay = (args) => send('pay', args, { input });
  expect(await pay({ amount: 1 })).toMatchObject({ kind: 'done' });
  expect(await pay({ amount: 1, to: 'eve' })).toEqual({ kind: 'refused', error: expect.stringContaining('"to"') });
  expect(await about()).toMatchObject({ lists: 1, effects: 1 });

  offer({ cents: { type: 'number' } });
  await send('announce');
  const refused = { kind: 'refused', error: expect.stringContaining('"amount" is no longer an argument') };
  expect([await pay({ amount: 1 }), await pay({ amount: 1 })]).toEqual([refused, refused]);
  expect(await about()).toMatchObject({ lists: 2, effects: 1 });
  expect(logged.map((line) => JSON.parse(line))).toMatchObject([{ level: 50 }, { level: 50, operation: 'pay' }]);
});

test('over HTTP, headers are sent, and a forgotten session is opened anew', async () => {
  const server = await keep(startMcpHttp({ sessions: true }));
  const { send } = await open({ url: server.url, headers: { Authorization: 'Bearer open-sesame' } });
  expect(await send('record')).toMatchObject({ kind: 'done', result: { count: 1 } });
  server.forgetSessions();
  expect(await send('record')).toMatchObject({ kind: 'not_sent' });
  expect(await send('record')).toMatchObject({ kind: 'done', result: { count: 2 } });
  expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer open-sesame']));
});
