import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { callersOf, unique } from '../support/callers';
import { deskConfig, SECRET, tokenOf } from '../support/desk-config';
import { runCli, serveProcess } from '../support/process';
import { startReceiver } from '../support/receiver';
import { eventually } from '../support/wait';

let cwd, receiver, server;
const gate = callersOf(() => server.url);
const start = async () => (server = await serveProcess(['serve', '--port', '0'], { cwd }));

beforeAll(async () => {
  cwd = mkdtempSync(join(tmpdir(), 'deedgate-'));
  receiver = await startReceiver();
  const config = deskConfig(receiver.url);
  config.connectors.desk.concurrency = 1;
  config.tools.add_tag.timeout = '3s';
  writeFileSync(join(cwd, 'deedgate.yaml'), JSON.stringify(config, null, 1));
  await start();
});
afterAll(async () => {
  await receiver.close();
  await server.stop();
  rmSync(cwd, { recursive: true });
});

/** Submits an effect that the receiver gets and does not answer until `answer` is called. */
async function effectInFlight() {
  const flight = {};
  receiver.on('add_tag', () => new Promise((done) => (flight.answer = () => done({ done: true }))));
  flight.action = await gate.submit('add_tag', { tag: unique() }, { wait: 0 });
  await eventually(() => expect(receiver.effectsOf(flight.action)).toHaveLength(1));
  receiver.reset();
  return flight;
}

test('after SIGKILL, what waited still waits, what was queued runs, and what was in flight is unknown', async () => {
  const waiting = await gate.submit('post_note', { text: unique() });
  const { action: inFlight } = await effectInFlight();
  const queued = await gate.submit('add_tag', { tag: unique() }, { wait: 0 });
  await server.stop('SIGKILL');
  await start();

  expect((await gate.settled(queued)).status).toBe('succeeded');
  expect((await gate.approve(waiting)).status).toBe('succeeded');
  expect((await gate.settled(inFlight)).status).toBe('unknown');
  expect([waiting, inFlight, queued].map((action) => receiver.effectsOf(action).length)).toEqual([1, 1, 1]);
});

test('SIGTERM answers those who wait, records the effect in flight, and exits cleanly', async () => {
  const waiting = await gate.submit('post_note', { text: unique() });
  const answered = gate.settled(waiting);
  const { action, answer } = await effectInFlight();
  const stopped = server.stop();
  expect(await answered).toMatchObject({ http: 202, status: 'awaiting_review' });
  answer();
  expect(await stopped).toBe(0);
  expect(server.output.map((line) => JSON.parse(line).level)).not.toContain('error');
  await start();
  expect((await gate.look(action)).status).toBe('succeeded');
});

test("no file or log line holds a user's text, a token or a secret", async () => {
  const text = 'a-private-remark';
  await gate.approve(
    await gate.submit('post_note', { text }, { user_id: text, reason: text, run_id: text, idempotency_key: text }),
    { comment: text },
  );
  const files = readdirSync(join(cwd, '.deedgate'), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const all = [
    ...files.map((each) => readFileSync(join(each.parentPath, each.name), 'latin1')),
    ...server.output,
  ].join();
  expect(all).toContain('post_note');
  for (const secret of [text, tokenOf('agent'), SECRET.slice(6)]) expect(all.includes(secret)).toBe(false);
});

test.each([
  [['serve', '--config', 'missing.yaml'], 'no such file'],
  [['serve', 'polcy'], 'no service "polcy"'],
  [['serve', 'policy'], 'DEEDGATE_KAFKA_BROKERS'],
])('%j stops with a reason', async (args, reason) => {
  expect(await runCli(args, { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
});

test('a configuration error stops start-up, and `config check`, with the line and the mend', async () => {
  writeFileSync(join(cwd, 'typo.yaml'), 'agents:\n  a: { boundary: support-only, token: t }\npolcy: {}\n');
  for (const args of [
    ['serve', '--config'],
    ['config', 'check'],
  ]) {
    expect(await runCli([...args, 'typo.yaml'], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/typo\.yaml:3:1:.*"policy"/),
    });
  }
  expect(await runCli(['config', 'check'], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('is valid'),
  });
});
