import { leafHash, parsePublicKeys, rootOf, verifyConsistency, verifyReceipt } from '@deedgate/log-proof';
import Sqlite from 'better-sqlite3';
import { generateKeyPairSync } from 'node:crypto';
import { cpSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../support/callers';
import { startTestGate, useGate } from '../support/gate';
import { runCli } from '../support/process';
import { eventually } from '../support/wait';
import { audit, busyDay, cli, download, useFiles } from './support';

const save = useFiles();
const keyOf = async (gate) => save((await cli(gate, 'auditor', 'audit', 'key')).stdout);
const verify = (text, key, ...more) => runCli(['audit', 'verify', save(text), '--key', key, ...more]);
const passes = { code: 0, stdout: expect.stringContaining('Verified') };
const failsWith = (text) => ({ code: 1, stdout: '', stderr: expect.stringMatching(text) });

describe('an export', () => {
  const gate = useGate();
  let day, key, older, exported, lines;
  beforeAll(async () => {
    await busyDay(gate, 'ann', 'a');
    await busyDay(gate, 'cy', 'c');
    older = await audit(gate, 'checkpoint');
    day = await busyDay(gate, 'bob', 'b');
    key = await keyOf(gate);
    exported = (await cli(gate, 'auditor', 'audit', 'export')).stdout;
    lines = exported.trimEnd().split('\n');
  });

  test('is the stored lines, then their checkpoint', async () => {
    const stored = await gate.runtime.store.readLog(undefined, 10_000);
    expect(lines.slice(0, -1)).toEqual(stored.map(({ body }) => body));
    expect(JSON.parse(lines.at(-1))).toMatchObject({ type: 'checkpoint', size: stored.length });
  });

  test('verifies offline, also as Windows saves it and against a checkpoint laid out for reading', async () => {
    const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`;
    const [windowsKey, checkpoint] = [readFileSync(key, 'utf8'), JSON.stringify(older, null, 2)].map((text) =>
      save(windows(text)),
    );
    expect(await verify(windows(exported), windowsKey, '--checkpoint', checkpoint)).toMatchObject(passes);
  });

  test.each([
    ['a changed byte', (all, at) => all.with(at, all[at].replace('succeeded', 'succeedeD')), 'was changed'],
    ['a dropped event', (all, at) => all.toSpliced(at, 1), 'follows a gap'],
    ['an added event', (all, at) => all.toSpliced(at, 0, all[3]), 'was added'],
    ['reordered events', (all, at) => all.with(at, all[at + 1]).with(at + 1, all[at]), 'out of order'],
    ['a cut tail', (all, at) => [...all.slice(0, at), all.at(-1)], 'tail was cut'],
  ])('with %s fails, naming the first bad event', async (_, damage, problem) => {
    // The last of its stream, so that no prev_hash covers it.
    const at = lines.findLastIndex((line) => JSON.parse(line).stream === day.tagged.id.replace('act_', 'action-'));
    expect(await verify(damage(lines, at).join('\n'), key)).toMatchObject(failsWith(`Event ${at + 1}, .*${problem}`));
  });

  test('files that are not what they should be are named', async () => {
    const notes = save('notes');
    expect(await verify(exported, notes)).toMatchObject(failsWith('key file .* no Ed25519 public key'));
    expect(await verify(exported, key, '--checkpoint', notes)).toMatchObject(failsWith('is not a checkpoint'));
  });

  test('a receipt verifies alone, holds no content, and fails when changed', async () => {
    const { stdout } = await cli(gate, 'auditor', 'audit', 'receipt', day.closed.id);
    const check = (text) => runCli(['audit', 'verify-receipt', save(text), '--key', key]);
    expect(await check(stdout)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(`${day.closed.id}[^]*effect.recorded`),
    });
    expect(stdout).not.toContain('T-b');
    expect(await check(stdout.replace('person:lead', 'person:boss'))).toMatchObject(failsWith('is not in the log'));
  });

  test('every action has a receipt, and every earlier size a consistency proof', async () => {
    const keys = parsePublicKeys(readFileSync(key, 'utf8'));
    for (const { id } of (await audit(gate, 'actions')).items) {
      const { events } = await audit(gate, `actions/${id}`);
      expect(verifyReceipt(await audit(gate, `actions/${id}/receipt`), keys)).toHaveLength(events.length);
    }
    const leaves = lines.slice(0, -1).map((line) => leafHash(line));
    expect(leaves.length).toBeGreaterThan(128);
    for (const size of [1, 63, 64, 65, 128, leaves.length]) {
      const { proof, checkpoint } = await audit(gate, `consistency?from=${size}`);
      expect(verifyConsistency({ size, root: rootOf(leaves.slice(0, size)) }, checkpoint, proof)).toBe(true);
    }
  });

  test('after a rotation the old key still serves, and after another only for what it signed', async () => {
    expect((await gate.post('auditor', '/v1/audit/keys')).http).toBe(403);
    expect((await cli(gate, 'operator', 'audit', 'rotate-key')).code).toBe(0);
    expect(await verify(await download(gate, 'export'), key)).toMatchObject(passes);

    const { items } = await gate.post('operator', '/v1/audit/keys');
    expect(items.map(({ signing }) => signing)).toEqual([true, true, false]);
    const latest = await download(gate, 'export');
    expect(await verify(latest, key)).toMatchObject(failsWith('is signed by key'));
    expect(await verify(latest, await keyOf(gate), '--checkpoint', save(exported))).toMatchObject(passes);
    expect(statSync(join(gate.dataDir, 'audit/keys.json')).mode & 0o077).toBe(0);
  });
});

describe('a store that was tampered with', () => {
  let gate;
  beforeEach(async () => void (gate = await startTestGate()));
  afterEach(() => gate.close());
  const remove = (name) => rmSync(join(gate.dataDir, name), { recursive: true });
  const tag = () => gate.submit('add_tag', { tag: unique() });

  test('is exported as it is, and verify names the edited event', async () => {
    const key = await keyOf(gate);
    const action = await tag();
    for (let count = 0; count < 12; count++) await tag();
    const { id } = (await audit(gate, `actions/${action.id}`)).events.at(-1);
    await audit(gate, 'checkpoint');
    await gate.restart(() => {
      const db = new Sqlite(join(gate.dataDir, 'events.db'));
      db.prepare("UPDATE events SET body = replace(body, 'add_tag', 'add_tab') WHERE id = ?").run(id);
      db.close();
    });
    expect(await verify(await download(gate, 'export'), key)).toMatchObject(failsWith(`${id}.*was changed`));
    expect((await audit(gate, `actions/${action.id}/receipt`)).code).toBe('log_altered');
  });

  test('is not signed after a consistent rewrite, and an older checkpoint shows it even if it is', async () => {
    const key = await keyOf(gate);
    const [store, copy] = [join(gate.dataDir, 'events.db'), save('')];
    await gate.restart(() => cpSync(store, copy));
    await tag();
    const older = save(await download(gate, 'export'));
    await gate.restart(() => {
      cpSync(copy, store);
      remove('projections');
    });
    await tag();
    await tag();

    expect(await audit(gate, 'checkpoint')).toMatchObject({ http: 409, code: 'log_diverged' });
    await eventually(() =>
      expect(gate.logs).toContainEqual(expect.objectContaining({ msg: 'No checkpoint could be signed' })),
    );
    const refused = await cli(gate, 'auditor', 'audit', 'export');
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('will not verify') });
    expect(await verify(refused.stdout, key)).toMatchObject(failsWith('rewritten'));

    remove('audit/checkpoint.json');
    const rewritten = await download(gate, 'export');
    expect(await verify(rewritten, key)).toMatchObject(passes);
    expect(await verify(rewritten, key, '--checkpoint', older)).toMatchObject(failsWith('Event 2, .*older checkpoint'));
    const extending = (file) => cli(gate, 'auditor', 'audit', 'checkpoint', '--extends', file, '--key', key);
    expect(await extending(older)).toMatchObject(failsWith('rewritten'));
    await tag();
    expect(await extending(save(rewritten))).toMatchObject({ code: 0 });
  });
});

describe('a configured key', () => {
  const [first, second] = [generateKeyPairSync('ed25519'), generateKeyPairSync('ed25519')];
  const pem = ({ privateKey }) => privateKey.export({ type: 'pkcs8', format: 'pem' });
  const publicFile = ({ publicKey }) => save(publicKey.export({ type: 'spki', format: 'pem' }));
  const env = { FIRST: pem(first), SECOND: pem(second).replaceAll('\n', ' ') };
  const gate = useGate((config) => void (config.audit = { signing_key: '${FIRST}' }), { env });

  test('signs, is never written to the data folder, and rotates by listing two', async () => {
    expect(await verify(await download(gate, 'export'), publicFile(first))).toMatchObject(passes);
    expect((await gate.post('operator', '/v1/audit/keys')).code).toBe('key_is_configured');

    await gate.restart((config) => void (config.audit.signing_key = ['${SECOND}', '${FIRST}']));
    const exported = await download(gate, 'export');
    for (const key of [first, second]) expect(await verify(exported, publicFile(key))).toMatchObject(passes);
    expect(readFileSync(join(gate.dataDir, 'audit/keys.json'), 'utf8')).not.toContain('PRIVATE');
  });

  test('that is not an Ed25519 private key is refused, without being quoted', async () => {
    const error = await startTestGate((config) => void (config.audit = { signing_key: 'hunter2hunter2' })).catch(
      (thrown) => thrown,
    );
    expect(error.message).toMatch(/audit.signing_key.*Ed25519 private key/);
    expect(error.message).not.toContain('hunter2');
  });
});
