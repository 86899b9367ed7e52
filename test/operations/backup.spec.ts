import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { callersOf } from '../support/callers';
import { startTestGate } from '../support/gate';
import { runCli, serveProcess } from '../support/process';
import { eventually } from '../support/wait';

let gate, cwd, restored;
const copy = callersOf(() => restored.url);
const cli = (...args) => runCli(args, { cwd });

beforeAll(async () => {
  cwd = mkdtempSync(join(tmpdir(), 'deedgate-'));
  gate = await startTestGate();
  writeFileSync(join(cwd, 'deedgate.yaml'), JSON.stringify(gate.config, null, 1));
});
afterAll(async () => {
  await restored?.stop();
  await gate.close();
  rmSync(cwd, { recursive: true });
});

test('a restored gate has its history and keys, starts halted, and doubts what was open', async () => {
  const done = await gate.submit('add_tag', { tag: 'before' }, { idempotency_key: 'k' });
  const open = await gate.submit('post_note', { text: 'Hello' });
  const keys = await gate.get('auditor', '/v1/audit/keys');
  expect(await cli('backup', 'saved', '--data', gate.dataDir)).toMatchObject({ code: 0 });
  await gate.approve(open);

  expect(await cli('restore', 'saved')).toMatchObject({ code: 0, stdout: expect.stringContaining('unknown: 1') });
  restored = await serveProcess(['serve', '--port', '0'], { cwd });
  expect(await copy.submit('add_tag', { tag: 'before' }, { idempotency_key: 'k' })).toMatchObject({
    id: done.id,
    duplicate: true,
    result: done.result,
  });
  expect(await copy.get('auditor', '/v1/audit/keys')).toEqual(keys);
  expect(await copy.approve(open)).toMatchObject({ http: 409, detail: expect.stringContaining('unknown') });
  expect(gate.receiver.effectsOf(open)).toHaveLength(1);

  const later = await copy.submit('add_tag', { tag: 'after' }, { wait: 0 });
  await eventually(async () => expect((await copy.look(later)).blocked_by).toBe('halt'));
  await copy.post('operator', '/v1/control/resume');
  expect((await copy.settled(later)).status).toBe('succeeded');
  await restored.stop();
}, 120_000);

test('an older store put in place by hand is refused', async () => {
  cpSync(join(cwd, 'saved/events.backup'), join(cwd, '.deedgate/events.db'));
  expect(await cli('serve', '--port', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('deedgate restore'),
  });
});

test.each([
  [['restore', 'saved'], 'is not empty'],
  [['backup', 'saved'], 'is not empty'],
  [['restore', '.', '--data', 'new'], 'is not a backup'],
  [['backup', 'new', '--data', 'nowhere'], 'no event store'],
])('%j is refused, and leaves nothing behind', async (args, reason) => {
  expect(await cli(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
  expect(readdirSync(cwd).sort()).toEqual(['.deedgate', 'deedgate.yaml', 'saved']);
});
