import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, ROOT } from '../process';

const START_WITHIN_MS = 120_000;
const PROGRAMS = { deedgate: [process.execPath, CLI], node: [process.execPath] };

/** One process of a cluster. It is ready when `url` says so or, without one, once it has printed a line. */
export class Member {
  output = [];
  printed;
  child;

  constructor(
    readonly command,
    readonly url = undefined,
  ) {}

  get running() {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async start() {
    const { program, args, env } = this.command;
    const [file, ...first] = PROGRAMS[program] ?? [program];
    this.printed = undefined;
    this.child = spawn(file, [...first, ...args], { cwd: ROOT, env: { PATH: process.env.PATH, ...env } });
    createInterface(this.child.stderr).on('line', (line) => this.output.push(line));
    createInterface(this.child.stdout).on('line', (line) => this.output.push((this.printed = line)));
    await once(this.child, 'spawn');
    await this.ready();
  }

  async ready() {
    const isReady = async () => {
      if (!this.url) return this.printed !== undefined;
      const response = await fetch(`${this.url}/health/ready`).catch(() => undefined);
      await response?.text();
      return response?.ok;
    };
    for (const deadline = Date.now() + START_WITHIN_MS; !(await isReady()); await sleep(100)) {
      if (this.running && Date.now() < deadline) continue;
      throw new Error(`"${this.command.args.join(' ')}" did not become ready:\n${this.output.join('\n')}`);
    }
  }

  /** Gives the exit code. */
  async stop(signal = 'SIGTERM') {
    if (this.running && this.child.kill(signal)) await once(this.child, 'exit');
    return this.child?.exitCode;
  }

  kill() {
    return this.stop('SIGKILL');
  }

  async restart() {
    await this.kill();
    await this.start();
  }

  pause() {
    this.child.kill('SIGSTOP');
  }

  resume() {
    this.child.kill('SIGCONT');
  }
}
