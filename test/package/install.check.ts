// `npm run test:package`. It installs the last commit as a user would, which compiles better-sqlite3 several times, and
// so is no part of `npm test`.
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseEnv } from 'node:util';
import { freePort, ROOT } from '../support/process';
import { eventually } from '../support/wait';
import { finished } from './built';

const INSTALL_MS = 30 * 60_000;
let scratch;
beforeAll(() => (scratch = mkdtempSync(join(tmpdir(), 'deedgate-install-'))));
afterAll(() => rmSync(scratch, { recursive: true, force: true }), INSTALL_MS);

async function output(cwd, [command, ...args], env = {}) {
  const { code, stdout, stderr } = await finished(command, args, { cwd, env: { ...process.env, ...env } });
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

async function tarball() {
  const clone = join(scratch, 'clone');
  await output(scratch, ['git', 'clone', '--quiet', ROOT, clone]);
  symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'), 'junction');
  await output(clone, ['npm', 'pack', '--pack-destination', scratch]);
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith('.tgz')),
  );
}

const AGENT = `
import { type Action, AgentClient } from 'deedgate/sdk';
import { webhookHandler } from 'deedgate/sdk/webhook';
import { startGate } from 'deedgate/testing';

const run = new AgentClient({ url: process.env.DEEDGATE_URL, token: process.env.DEEDGATE_TOKEN }).run();
const action: Action = await run.request('add_note', { text: 'Hello' });
// @ts-expect-error The types are real ones, not any.
action.status === 'done';
console.log(action.id, action.status, typeof webhookHandler, typeof startGate);
`;

describe.each([
  ['npm pack', tarball],
  ['a git URL', () => `git+${pathToFileURL(ROOT).href}`],
])('installed from %s', (_source, source) => {
  let home, bin, gate, url, secrets;

  beforeAll(async () => {
    home = mkdtempSync(join(scratch, 'home-'));
    bin = join(home, 'node_modules/.bin/deedgate');
    writeFileSync(join(home, 'package.json'), '{ "private": true, "type": "module" }');
    await output(home, ['npm', 'install', '--no-audit', '--no-fund', await source()]);
    await output(home, [bin, 'init']);
    secrets = parseEnv(readFileSync(join(home, '.env'), 'utf8'));
    const port = await freePort();
    url = `http://127.0.0.1:${port}`;
    gate = spawn(bin, ['serve', '--port', String(port)], { cwd: home, stdio: ['ignore', 'ignore', 'inherit'] });
    await eventually(async () => expect((await fetch(`${url}/health/ready`)).status).toBe(200));
  }, INSTALL_MS);

  afterAll(async () => gate?.kill() && (await once(gate, 'exit')));

  test("runs a reviewed action, asked for through the SDK's types", async () => {
    const as = (variable) => ({ DEEDGATE_URL: url, DEEDGATE_TOKEN: secrets[variable] });
    writeFileSync(join(home, 'agent.ts'), AGENT);
    const nodeTypes = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
    await output(home, [
      join(ROOT, 'node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      ...nodeTypes,
      'agent.ts',
    ]);

    const [id, status] = (await output(home, [process.execPath, 'agent.js'], as('DEEDGATE_AGENT_TOKEN'))).split(' ');
    expect(status).toBe('awaiting_review');
    expect(readdirSync(home)).not.toContain('notes.txt');
    await output(home, [bin, 'review', 'approve', id, '--release', '--wait'], as('DEEDGATE_MY_TOKEN'));
    expect(readFileSync(join(home, 'notes.txt'), 'utf8')).toBe('Hello\n');
  }, 180_000);

  test('serves the console', async () => {
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
    const { status, headers } = await fetch(new URL(script, url));
    expect([status, headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);
  });

  test('brings no agent framework, and no install script but these', () => {
    const packages = Object.entries(JSON.parse(readFileSync(join(home, 'package-lock.json'), 'utf8')).packages);
    const names = (entries) => entries.map(([path]) => path.split('node_modules/').at(-1));
    expect(names(packages).filter((name) => /^(ai$|@openai\/|@langchain\/|@scarf\/)/.test(name))).toEqual([]);
    // The first compiles SQLite; the second only compares version numbers.
    expect(names(packages.filter(([, entry]) => entry.hasInstallScript))).toEqual(['better-sqlite3', 'protobufjs']);
  });
});
