import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { finished } from '../package/built';
import { freePort, ROOT, runNode } from '../support/process';
import { eventually } from '../support/wait';
import { usePackage } from './package';

const pkg = usePackage();
const PATH = dirname(process.execPath) + delimiter + process.env.PATH;

describe('npm start', () => {
  const desk = (...path) => pkg.path('examples/support-desk', ...path);
  const statusOf = (id) =>
    JSON.parse(readFileSync(desk('.deedgate/tickets.json'), 'utf8')).find((t) => t.id === id).status;
  const children = [];
  afterEach(() => children.forEach((child) => child.kill('SIGKILL')));

  /** The part that follows installing and building, which must not touch the node_modules that this copy shares. */
  async function start() {
    const source = `(await import('./examples/support-desk/start.mjs')).start(${await freePort()})`;
    writeFileSync(pkg.path('go.mjs'), source);
    const child = spawn(process.execPath, [pkg.path('go.mjs')], { env: { PATH } });
    children.push(child);
    const closed = once(child, 'close');
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    await eventually(() => expect(output).toContain('Ctrl-C stops the gate'), 120_000);
    return {
      output,
      command: /^ +(node .* review approve act_\w+)$/m.exec(output)[1],
      link: /^ +(http\S+)$/m.exec(output)[1],
      stop: () => child.kill('SIGINT') && closed,
    };
  }
  const paste = (command) => finished('sh', ['-c', command], { cwd: tmpdir(), env: { PATH } });

  it('leads to an approved, executed and undone action, and works again on a second start', async () => {
    const first = await start();
    expect(first.output).toMatch(
      /support-only .*: recorded[^]*review-only .*: awaiting_review[^]*effect-bearing .*: succeeded/,
    );
    const secrets = readFileSync(desk('.env'), 'utf8');
    for (const secret of Object.values(parseEnv(secrets))) expect(first.output).not.toContain(secret);
    expect(statSync(desk('.env')).mode & 0o077).toBe(0);
    expect([statusOf('T-101'), statusOf('T-102')]).toEqual(['pending', 'open']);

    expect(await paste(first.command)).toMatchObject({ code: 0 });
    await eventually(() => expect(statusOf('T-102')).toBe('closed'));
    const { origin, href } = new URL(first.link);
    const code = /[\w.-]+$/.exec(href)[0];
    const headers = { 'Deedgate-Console': '1' };
    const signIn = await fetch(`${origin}/auth/link`, { method: 'POST', headers, body: JSON.stringify({ code }) });
    expect(await signIn.json()).toMatchObject({ id: 'lead', roles: ['support-lead', 'auditor', 'operator'] });
    expect(await first.stop()).toEqual([0, null]);

    const second = await start();
    expect(second.output).toContain('Set T-104 to closed: awaiting_review');
    expect(readFileSync(desk('.env'), 'utf8')).toBe(secrets);
    expect(await paste(first.command.replace(' approve ', ' undo --wait '))).toMatchObject({ code: 0 });
    expect(statusOf('T-102')).toBe('open');
    expect(await second.stop()).toEqual([0, null]);
  }, 300_000);

  it('says that the port is taken, before it does anything else', async () => {
    const squatter = createServer().listen(0, '127.0.0.1');
    await once(squatter, 'listening');
    const { port } = squatter.address();
    const { code, stderr } = await runNode([pkg.path('scripts/start.mjs'), '--port', String(port)]);
    squatter.close();
    expect([code, stderr]).toEqual([1, expect.stringContaining(`error: Port ${port} is taken.`)]);
  });
});

describe('the install script, with a stand-in npm', () => {
  const lock = (packages) => JSON.stringify({ packages });
  const a = { 'node_modules/a': { version: '1.0.0' } };
  const installed = {
    'package-lock.json': lock({
      '': {},
      ...a,
      'node_modules/for-another-system': { version: '1.0.0', optional: true },
    }),
    'node_modules/.package-lock.json': lock(a),
    'node_modules/better-sqlite3/index.js': 'module.exports = () => {}',
  };
  const unloadable = { 'node_modules/better-sqlite3/index.js': 'throw new Error("NODE_MODULE_VERSION")' };

  it.each([
    ['all is in place', installed, false],
    ['nothing is installed', { 'package-lock.json': lock(a) }, true],
    [
      'a version has changed',
      { ...installed, 'package-lock.json': lock({ 'node_modules/a': { version: '2.0.0' } }) },
      true,
    ],
    [
      'a package was added',
      { ...installed, 'package-lock.json': lock({ ...a, 'node_modules/b': { version: '1.0.0' } }) },
      true,
    ],
    ['SQLite was built for another Node', { ...installed, ...unloadable }, true],
    ['node_modules is to be kept', { ...installed, ...unloadable, 'node_modules/.keep': '' }, false],
  ])('where %s', async (_, files, installs) => {
    const folder = mkdtempSync(join(tmpdir(), 'deedgate-install-'));
    for (const [name, text] of Object.entries({ ...files, 'bin/npm': '#!/bin/sh\necho "npm $1"' })) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    chmodSync(join(folder, 'bin/npm'), 0o755);
    cpSync(join(ROOT, 'scripts/install.mjs'), join(folder, 'scripts/install.mjs'));
    const result = await runNode([join(folder, 'scripts/install.mjs')], { env: { PATH: join(folder, 'bin') } });
    rmSync(folder, { recursive: true });
    expect(result).toMatchObject({ code: 0, stdout: installs ? 'npm ci\n' : '' });
  });
});
