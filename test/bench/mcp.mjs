// What the gate adds to an MCP read: the official client reads one small file from the real filesystem server,
// directly and through a gate as `deedgate init` sets it up. The ways take turns, so that noise falls on all alike.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs, parseEnv } from 'node:util';
import { connect, FILESYSTEM_SERVER, stdio, WAYS_IN } from './mcp-client.mjs';
import { CLI } from './peers/targets/deedgate/target.mjs';

const { values: flags } = parseArgs({
  options: {
    calls: { type: 'string', default: '1000' },
    'warm-up': { type: 'string', default: '500' },
    dir: { type: 'string', default: tmpdir() },
    profile: { type: 'string' },
  },
});
const [calls, warmUp] = [Number(flags.calls), Number(flags['warm-up'])];
const TURN = 50;
const TEXT = 'A line of an ordinary small file.\n'.repeat(30);

const cwd = mkdtempSync(join(resolve(flags.dir), 'deedgate-bench-'));
const files = join(cwd, 'files');
const path = join(files, 'note.txt');
mkdirSync(files);
writeFileSync(path, TEXT);
const command = [process.execPath, FILESYSTEM_SERVER, files].map((word) => `"${word}"`).join(' ');
execFileSync(process.execPath, [CLI, 'init', '--mcp', command, '--read', 'read_text_file'], { cwd });
// One call over and over is what the loop limit is there to stop.
const steps = 2 * (calls + warmUp + TURN);
appendFileSync(join(cwd, 'deedgate.yaml'), `runs: { max_steps: ${steps}, max_repeats: ${steps} }\n`);
const token = parseEnv(readFileSync(join(cwd, '.env'), 'utf8')).DEEDGATE_AGENT_TOKEN;

const profiling = flags.profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(flags.profile)}`] : [];
const servers = [];
const clients = new Map();

/** Starts a server, and gives its URL. */
function start(...args) {
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  servers.push({ child, exited });
  return new Promise((found, failed) => {
    exited.then(() => failed(new Error('A server ended')));
    createInterface(child.stdout).on('line', (line) => line.includes('is listening') && found(JSON.parse(line).url));
  });
}

async function timeReads({ client, times }) {
  for (let count = 0; count < TURN; count++) {
    const asked = performance.now();
    const { content } = await client.callTool({ name: 'read_text_file', arguments: { path } });
    times.push(performance.now() - asked);
    if (content[0].text !== TEXT) throw new Error(`A read gave: ${content[0].text}`);
  }
}

function report() {
  const at = ({ times }, share) => times.slice(-calls).sort((a, b) => a - b)[Math.floor(calls * share)];
  const ms = (value) => Number(value.toFixed(2));
  const direct = at(clients.get('direct'), 0.5);
  const row = (way) => ({ 'median ms': ms(at(way, 0.5)), added: ms(at(way, 0.5) - direct), p95: ms(at(way, 0.95)) });
  console.table(Object.fromEntries([...clients].map(([name, way]) => [name, row(way)])));
  console.log(
    `${calls} calls each. Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0]}`,
  );
}

try {
  const url = await start(...profiling, CLI, 'serve', '--port', '0');
  const floor = await start(join(import.meta.dirname, 'mcp-floor.mjs'), FILESYSTEM_SERVER, files);
  const add = async (name, ...how) => clients.set(name, { client: await connect(...how), times: [] });
  await add('direct', stdio([FILESYSTEM_SERVER, files]));
  await add('floor', WAYS_IN.HTTP(floor, token));
  for (const [way, transport] of Object.entries(WAYS_IN))
    for (const revision of ['2025-11-25', '2026-07-28'])
      await add(`${way}, ${revision}`, transport(url, token), revision);
  for (let done = 0; done < warmUp + calls; done += TURN) for (const way of clients.values()) await timeReads(way);
  report();
} finally {
  await Promise.all([...clients.values()].map(({ client }) => client.close()));
  await Promise.all(servers.map(({ child, exited }) => (child.kill(), exited)));
  rmSync(cwd, { recursive: true });
}
