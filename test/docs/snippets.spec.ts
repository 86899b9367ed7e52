/**
 * Keeps the examples in README.md and docs/*.md true. A fenced block's first line says how it is checked:
 *
 *   yaml            Parsed. With a top-level `agents:` and `connectors:` it is whole, and must pass `config check`
 *                   and fit the schema for editors.
 *   sh              See shell.spec.ts.
 *   ts, js, python  Run as a program against the built package, and must exit with 0. TypeScript is type-checked too.
 *   ts server       Keeps running, on the free port PORT; passes once it prints something.
 *   ts needs=kafka  Needs more than this test starts, so it is only type-checked (js: parsed). Its own suite runs it.
 *
 * A program meets a real gate with the last whole configuration above it on its page, or else that of docs/agents.md,
 * which is also its `deedgate.yaml`. It is given DEEDGATE_URL, DEEDGATE_TOKEN (the first agent's) and each variable of
 * the configuration. Every tool answers with a ticket of `u_456`, and a stand-in reviewer approves whatever waits.
 * A comment `→ TEXT` says that the output holds TEXT. It may import the files of ./project.
 */
import { configJsonSchema } from '@deedgate/config';
import { transformSync } from '@swc/core';
import { Ajv } from 'ajv';
import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { builtPackage, finished } from '../package/built';
import { ROOT } from '../support/process';
import { describeWith, program } from '../support/needs';
import { isWhole, promisedBy, ticket, usualConfig, written } from './pages';

function sampleOf(variable) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  if (variable.endsWith('PUBLIC_KEY')) return publicKey.export({ type: 'spki', format: 'pem' });
  if (/(PRIVATE|SIGNING|AUDIT)_KEY$/.test(variable)) return privateKey.export({ type: 'pkcs8', format: 'pem' });
  if (variable.endsWith('URL')) return 'http://127.0.0.1:9000';
  return `whsec_${randomBytes(32).toString('base64')}`;
}
const samplesFor = (config) =>
  Object.fromEntries([...config.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, sampleOf(name)]));

let built;
beforeAll(() => {
  built = builtPackage();
  cpSync(join(__dirname, 'project'), built.folder, { recursive: true });
  cpSync(join(ROOT, 'test/sdk/scripted-models.mjs'), join(built.folder, 'scripted-models.mjs'));
});
afterAll(() => built?.remove());

function save(name, text) {
  const file = join(built.folder, name.replace(/[/:]/g, '-'));
  writeFileSync(file, text);
  return file;
}

async function approveAll(reviewers, signal) {
  while (!signal.aborted) {
    for (const reviewer of reviewers) {
      // A program may decide first.
      for await (const action of reviewer.queue()) await reviewer.approve(action, { release: true }).catch(() => {});
    }
    await sleep(50);
  }
}

/** Gives `work` the options for a program that is to meet a gate with this configuration. */
async function withGate(config, work) {
  const { agents, people = {}, tools = {} } = parse(config);
  const standIns = Object.fromEntries(
    Object.entries(tools).map(([name, { operation }]) => [operation ?? name, ticket]),
  );
  const { startGate } = await built.load('dist/sdk/testing.js');
  const env = { PATH: process.env.PATH, PORT: '0', ...samplesFor(config) };
  const gate = await startGate({ config, tools: standIns, env });
  for (const [name, { token }] of Object.entries({ ...agents, ...people }))
    env[/\w+/.exec(token)[0]] = gate.token(name);
  Object.assign(env, { DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: gate.token(Object.keys(agents)[0]) });
  save('deedgate.yaml', config);

  const done = new AbortController();
  const reviewing = approveAll(Object.keys(people).map(gate.reviewer), done.signal);
  try {
    await work({ env, cwd: built.folder, timeout: 50_000 });
  } finally {
    done.abort();
    await reviewing.finally(gate.stop);
  }
}

async function untilItPrints(command, args, options) {
  const child = spawn(command, args, options);
  const closed = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const printed = once(child.stdout, 'data').then(([text]) => ({ code: 0, stdout: String(text) }));
  const result = await Promise.race([printed, closed.then(() => ({ code: 'ended early', stderr }))]);
  child.kill();
  await closed;
  return result;
}

const runs = ({ flags, code, config = usualConfig }, command, ...args) =>
  withGate(config, async (options) => {
    const result = await (flags === 'server' ? untilItPrints : finished)(command, args, options);
    if (result.code !== 0) throw new Error(`It ended with ${result.code}:\n${result.stderr}`);
    for (const text of promisedBy(code)) expect(result.stdout).toContain(text);
  });

const fitsSchema = new Ajv({ strict: false, validateFormats: false }).compile(configJsonSchema());

test.each(written('yaml'))('the YAML at $place loads', async (block) => {
  expect(() => parse(block.code)).not.toThrow();
  if (!isWhole(block)) return;
  fitsSchema(parse(block.code));
  expect(fitsSchema.errors).toBeNull();
  const args = [built.cli, 'config', 'check', save('whole.yaml', block.code)];
  expect(await finished(process.execPath, args, { env: samplesFor(block.code) })).toMatchObject({
    code: 0,
    stderr: '',
  });
});

test("the TypeScript agrees with the package's types", async () => {
  const files = written('ts').map(({ place, code }) => save(`${place}.mts`, code));
  const strictly = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  expect(await finished(process.execPath, [tsc, ...strictly, ...files], { cwd: built.folder })).toMatchObject({
    code: 0,
    stdout: '',
  });
}, 300_000);

test.each(written('ts', 'js'))('the code at $place works ($language $flags)', async (block) => {
  const { code } = transformSync(block.code, {
    swcrc: false,
    jsc: { target: 'es2023', parser: { syntax: 'typescript' } },
  });
  if (!block.flags.startsWith('needs=')) await runs(block, process.execPath, save('snippet.mjs', code));
});

describeWith(program('python3', '--version', 'Python 3'), 'Python', () => {
  test.each(written('python'))('the code at $place works', (block) =>
    runs(block, 'python3', save('snippet.py', block.code)),
  );

  test('examples/python/agent.py waits for its reviewer', () =>
    withGate(usualConfig, async (options) => {
      const agent = (user) => finished('python3', [join(ROOT, 'examples/python/agent.py'), user, 'T-456'], options);
      expect(await agent('u_456')).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/^succeeded: This was done/m),
      });
      expect(await agent('stranger')).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Denied/) });
    }));
});
