// The audit side on a large log: node test/bench/audit.mjs [--events 1000000] [--keep FOLDER]
// It fills a real gate over HTTP, which takes most of the time. With --keep, a later run reuses that log.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { request } from 'undici';

const flags = parseArgs({
  options: { events: { type: 'string', default: '1000000' }, keep: { type: 'string' } },
}).values;
const CLI = process.env.DEEDGATE_CLI ?? join(import.meta.dirname, '../../dist/cli.js');
const CALLERS = 64;
const folder = flags.keep ?? mkdtempSync(join(tmpdir(), 'deedgate-bench-'));
const tokenOf = (name) => `token-for-${name}-in-the-benchmark`;

const configOf = (url) => ({
  agents: { agent: { boundary: 'effect-bearing', token: tokenOf('agent') } },
  people: {
    auditor: { roles: ['auditor'], token: tokenOf('auditor') },
    lead: { roles: ['lead'], token: tokenOf('lead') },
  },
  connectors: { desk: { type: 'webhook', url, secret: `whsec_${Buffer.alloc(32, 'bench').toString('base64')}` } },
  tools: {
    tag: {
      connector: 'desk',
      risk: 'internal-write',
      reversibility: 'reversible',
      resource: "'ticket:' + args.id",
      undo: { tool: 'untag', args: { id: 'args.id' } },
    },
    untag: {
      connector: 'desk',
      risk: 'internal-write',
      reversibility: 'reversible',
      undo: { tool: 'tag', args: { id: 'args.id' } },
    },
  },
  policy: {
    grants: [{ id: 'tags', agents: ['agent'], tools: ['tag'] }],
    reviews: [{ id: 'asked', tools: ['tag'], when: 'args.review', role: 'lead' }],
  },
});

// Loaded into each measured process, which then reports its own use when asked, and when it ends.
const REPORTER = `data:text/javascript,
  const report = () => process.send(process.resourceUsage());
  process.on('message', report).once('beforeExit', report).channel.unref();`;

function start(args, env = {}) {
  const stdio = ['ignore', 'pipe', 'inherit', 'ipc'];
  return spawn(process.execPath, ['--import', REPORTER, CLI, ...args], { stdio, env: { ...process.env, ...env } });
}

const cpuSeconds = (usage) => (usage.userCPUTime + usage.systemCPUTime) / 1e6;

async function startGate() {
  const child = start([
    'serve',
    '--config',
    join(folder, 'deedgate.yaml'),
    '--data',
    join(folder, 'data'),
    '--port',
    '0',
  ]);
  const exited = once(child, 'exit');
  const url = await new Promise((resolve, reject) => {
    void exited.then(() => reject(new Error('The gate ended')));
    createInterface(child.stdout).on('line', (line) => line.includes('is listening') && resolve(JSON.parse(line).url));
  });
  async function call(who, path, body) {
    const headers = { authorization: `Bearer ${tokenOf(who)}` };
    const reply = await request(url + path, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
    if (reply.statusCode > 299) throw new Error(`${path}: ${await reply.body.text()}`);
    return json(reply.body);
  }
  while (!(await call('auditor', '/health/ready').catch(() => false))) await sleep(10);
  return {
    call,
    env: { DEEDGATE_URL: url, DEEDGATE_TOKEN: tokenOf('auditor') },
    usage: async () => (child.send('?'), (await once(child, 'message'))[0]),
    stop: () => (child.kill(), exited),
  };
}

async function run(args, env) {
  const child = start(args, env);
  let usage;
  child.on('message', (message) => (usage = message));
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (code !== 0) throw new Error(`deedgate ${args.join(' ')} failed`);
  return { stdout, usage };
}

/** Effects for 20,000 users in runs of 8. One in 100 is approved by a person, and one in 1,000 denied. */
async function fill(gate) {
  for (;;) {
    const { events, actions } = await gate.call('auditor', '/v1/audit/statistics');
    if (events >= Number(flags.events)) return { events, actions };
    let next = actions;
    const end = actions + Math.min(20_000, Math.ceil((Number(flags.events) - events) / 7));
    async function caller() {
      for (let n; (n = next++) < end;) {
        const run = Math.floor(n / 8);
        const action = await gate.call('agent', '/v1/actions?wait=50', {
          action_type: n % 1000 === 999 ? 'untag' : 'tag',
          payload: { id: `T-${n}`, review: n % 100 === 50 },
          user_id: `user-${run % 20_000}`,
          run_id: `run-${run}`,
          evidence_refs: [`ticket-${n}`],
        });
        if (action.status !== 'awaiting_review') continue;
        await gate.call('lead', `/v1/reviews/${action.id}?wait=50`, { decision: 'approved', digest: action.digest });
      }
    }
    await Promise.all(Array.from({ length: CALLERS }, caller));
  }
}

async function timed(work) {
  const started = performance.now();
  return [await work(), (performance.now() - started) / 1000];
}

async function measure(gate, events) {
  const row = (wall, cpu, { maxRSS }) => ({
    'wall s': +wall.toFixed(1),
    'CPU s': +cpu.toFixed(1),
    'events/s': Math.round(events / wall),
    'events/CPU s': Math.round(events / cpu),
    'peak MB': Math.round(maxRSS / 1024),
  });
  async function inGate(args) {
    const before = await gate.usage();
    const [, wall] = await timed(() => run(args, gate.env));
    const after = await gate.usage();
    return row(wall, cpuSeconds(after) - cpuSeconds(before), after);
  }
  const [log, key] = [join(folder, 'export.jsonl'), join(folder, 'key.pem')];
  const rebuild = await inGate(['audit', 'rebuild']);
  console.table({ rebuild });
  const exported = await inGate(['audit', 'export', '--out', log]);
  writeFileSync(key, (await run(['audit', 'key'], gate.env)).stdout);
  const [{ usage }, wall] = await timed(() => run(['audit', 'verify', log, '--key', key]));
  console.log(
    `The export is ${Math.round(statSync(log).size / 1e6)} MB. For rebuild and export, CPU and memory are the gate's.`,
  );
  rmSync(log);
  console.table({ export: exported, verify: row(wall, cpuSeconds(usage), usage) });
}

/** The first time, the code and the disk's cache are cold. Later times take the next page, where there is one. */
async function query(gate) {
  const [old] = (await gate.call('auditor', '/v1/audit/actions?resource=ticket:T-0')).items;
  const rows = {};
  for (const path of [
    'actions?user=user-7',
    'actions?resource=ticket:T-12',
    'actions?status=denied',
    'actions?reviewer=lead&status=succeeded',
    `actions?agent=agent&until=${old.requested_at}`,
    'actions?tool=tag&status=failed',
    'actions?reviewer=lead&tool=untag',
    'runs?user=user-9',
    'runs/run-3',
    `actions/${old.id}/explain`,
    `actions/${old.id}/receipt`,
    'review-health',
  ]) {
    const before = await gate.usage();
    let next;
    const ask = async () => {
      const reply = await gate.call('auditor', `/v1/audit/${path}${next ? `&cursor=${next}` : ''}`);
      ({ next } = reply);
      return reply;
    };
    const [reply, first] = await timed(ask);
    const cpu = cpuSeconds(await gate.usage()) - cpuSeconds(before);
    const times = [];
    for (let turn = 0; turn < 9; turn++) times.push((await timed(ask))[1]);
    const ms = (seconds) => +(seconds * 1000).toFixed(1);
    rows[path.replace(old.id, 'ID')] = {
      items: reply.items?.length ?? '',
      'first ms': ms(first),
      'its CPU ms': ms(cpu),
      'median ms after': ms(times.sort((a, b) => a - b)[4]),
    };
  }
  console.table(rows);
}

const desk = createServer((incoming, response) => incoming.resume().on('end', () => response.end('{"done":true}')));
await once(desk.listen(0, '127.0.0.1'), 'listening');
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'deedgate.yaml'), JSON.stringify(configOf(`http://127.0.0.1:${desk.address().port}`)));
let gate;
try {
  gate = await startGate();
  const { events, actions } = await fill(gate);
  await gate.stop();
  let seconds;
  [gate, seconds] = await timed(startGate);
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`);
  console.log(
    `${events} events of ${actions} actions. Ready ${seconds.toFixed(2)} s after a restart (${cpuSeconds(await gate.usage()).toFixed(2)} s of CPU).`,
  );
  await query(gate);
  await measure(gate, events);
} finally {
  await gate?.stop();
  desk.close().closeAllConnections();
  if (!flags.keep) rmSync(folder, { recursive: true });
}
