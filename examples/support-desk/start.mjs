// What `npm start` runs, once the package is built: the desk, the gate in front of it, and the sample agent.
import { AgentClient } from 'deedgate/sdk';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { workOn } from './agent.mjs';
import { startDesk } from './desk.mjs';

const here = (...path) => join(import.meta.dirname, ...path);
const CLI = here('../../dist/cli.js');
const DATA = here('.deedgate');
const CUSTOMER = 'customer-1';

const saveEnv = (file, values) => {
  const lines = Object.entries(values).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(file, lines.join(''), { mode: 0o600 });
};

function secrets() {
  const file = here('.env');
  const random = (encoding) => randomBytes(32).toString(encoding);
  if (!existsSync(file)) {
    saveEnv(file, { AGENT_TOKEN: random('hex'), LEAD_TOKEN: random('hex'), DESK_SECRET: `whsec_${random('base64')}` });
  }
  return parseEnv(readFileSync(file, 'utf8'));
}

/** `deedgate serve`, in this process, so that nothing outlives it. On a signal it finishes its work and exits. */
async function serve(port, env) {
  Object.assign(process.env, { DEEDGATE_LOG_LEVEL: 'warn' }, env);
  process.argv.splice(1, Infinity, CLI, 'serve', '--config', here('deedgate.yaml'), '--port', port, '--data', DATA);
  await import('../../dist/cli.js');
  if (process.exitCode) process.exit();
  // Ctrl-C arrives twice, from the terminal and from npm. With no listener, the second would cut the stop short.
  process.on('SIGINT', () => {});
  return `http://127.0.0.1:${port}`;
}

async function signInLink(url, token) {
  const response = await fetch(`${url}/auth/links`, { method: 'POST', headers: { authorization: `Bearer ${token}` } });
  const reply = await response.json();
  if (!response.ok) throw new Error(`The gate gave no sign-in link: ${reply.detail}`);
  return reply.url;
}

const quoted = (word) => (/^[\w/\\:.=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export async function start(port) {
  mkdirSync(DATA, { recursive: true, mode: 0o700 });
  const env = secrets();
  const onChange = (news) => console.log(`  [desk] ${news}`);
  const desk = await startDesk({ file: join(DATA, 'tickets.json'), secret: env.DESK_SECRET, onChange });
  const url = await serve(String(port), { ...env, DESK_URL: desk.url });
  console.log(`\nDeedgate is running at ${url}, in front of a sample help desk.\n`);

  const actions = await workOn(new AgentClient({ url, token: env.AGENT_TOKEN }), {
    user: CUSTOMER,
    stuck: desk.open(CUSTOMER, 'My export has been running for an hour.'),
    solved: desk.open(CUSTOMER, 'The new password works, thank you.'),
  });
  console.log('\nThe sample agent asked once at each boundary:\n');
  for (const [boundary, { payload, status, message }] of Object.entries(actions)) {
    const asked = payload.summary ? 'Record a summary' : `Set ${payload.id} to ${payload.status}`;
    console.log(`  ${boundary.padEnd(16)}${asked}: ${status}\n${' '.repeat(18)}${message}`);
  }

  // The command reads its token from a file, which keeps it off the screen and out of the shell's history.
  const leadEnv = join(DATA, 'lead.env');
  saveEnv(leadEnv, { DEEDGATE_URL: url, DEEDGATE_TOKEN: env.LEAD_TOKEN });
  const command = ['node', `--env-file=${leadEnv}`, CLI, 'review', 'approve', actions['review-only'].id];
  console.log(`
Approve the waiting request from another terminal:

  ${command.map(quoted).join(' ')}

Or sign in to the console with this link, which works once. Approve the request, undo it, and read the audit trail:

  ${await signInLink(url, env.LEAD_TOKEN)}

The rules are in ${here('deedgate.yaml')}, and the tokens in the .env beside it.
Ctrl-C stops the gate.
`);
}
