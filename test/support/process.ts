import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { eventually } from './wait';

export { freePort } from '../../infra/kafka/broker.mjs';

export const ROOT = join(__dirname, '../..');

/** The built command. `npm test` builds it first. */
export const CLI = process.env.DEEDGATE_CLI ?? join(ROOT, 'dist/cli.js');

/** Runs a Node program to its end, with only the given environment. Never rejects. */
export const runNode = (args, { env = {}, cwd = ROOT } = {}) =>
  new Promise((resolve) => {
    const options = { cwd, env: { PATH: process.env.PATH, ...env }, maxBuffer: 1 << 28 };
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });

export const runCli = (args, options) => runNode([CLI, ...args], options);

/** Starts `deedgate ARGS…`, which must be a `serve`, and resolves once it is ready. */
export async function serveProcess(args, { env = {}, cwd = ROOT } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { PATH: process.env.PATH, ...env } });
  const output = [];
  const exited = once(child, 'exit');
  createInterface(child.stderr).on('line', (line) => output.push(line));
  const url = await new Promise((resolve, reject) => {
    child.on('close', () => reject(new Error(`The gate ended:\n${output.join('\n')}`)));
    createInterface(child.stdout).on('line', (line) => {
      output.push(line);
      if (line.includes('The gate is listening')) resolve(JSON.parse(line).url);
    });
  });
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  await eventually(async () => {
    const response = await fetch(`${url}/health/ready`);
    if (!response.ok) throw new Error(await response.text());
  }, 120_000).catch(async (error) => {
    await stop('SIGKILL');
    throw error;
  });
  return { url, child, output, stop };
}
