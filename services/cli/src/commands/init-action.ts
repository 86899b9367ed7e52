import { parseConfig } from '@deedgate/config';
import { SERVICES } from '@deedgate/contracts';
import { DEFAULT_URL } from '@deedgate/sdk';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { print } from '../terminal';
import type { InitOptions } from './init';
import { AGENT_TOKEN, configText, PERSON_TOKEN, type Plan } from './init-config';
import { STARTER, STARTER_REQUEST } from './init-starter';

const CONFIG = 'deedgate.yaml';

const textOf = (file: string) => (existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '');

/** Keeps what the file has. */
function addLines(file: string, lines: string[], mode?: number): void {
  if (lines.length === 0) return;
  appendFileSync(file, `${/[^\n]$/.test(textOf(file)) ? '\n' : ''}${lines.join('\n')}\n`, { mode });
}

function envLine([name, value]: [string, string]): string {
  const lines = ['', "'", '`', '"'].map((quote) => `${name}=${quote}${value}${quote}`);
  const line = lines.slice(/^[\w-]+$/.test(value) ? 0 : 1).find((each) => parseEnv(each)[name] === value);
  if (!line) throw new Error('A secret in the command holds every kind of quote, which a .env file cannot');
  return line;
}

function refuseToOverwrite(files: string[]): void {
  const present = files.find((file) => existsSync(file));
  if (present) throw new Error(`${present} is already here, and nothing was changed. Move it, or use another folder`);
}

/** Returns the agent's token. Nothing is written unless the whole configuration is valid. */
function write(plan: Plan): string {
  const saved = parseEnv(textOf('.env').replaceAll('\r\n', '\n'));
  const token = (name: string) => saved[name] || `dg_${randomBytes(32).toString('base64url')}`;
  const secrets = { ...plan.secrets, [AGENT_TOKEN]: token(AGENT_TOKEN), [PERSON_TOKEN]: token(PERSON_TOKEN) };
  const clash = Object.entries(plan.secrets).find(([name, value]) => (saved[name] ?? value) !== value);
  if (clash) throw new Error(`.env already has another ${clash[0]}. Remove it, or use another folder`);
  const added = Object.entries(secrets)
    .filter(([name]) => !saved[name])
    .map(envLine);
  const text = configText(plan);
  parseConfig(text, { fileName: CONFIG, env: secrets, services: SERVICES });

  const ignored = textOf('.gitignore').split(/\r?\n/);
  addLines(
    '.gitignore',
    ['.env', '.deedgate/'].filter((line) => !ignored.includes(line)),
  );
  if (existsSync('.env')) chmodSync('.env', 0o600);
  addLines('.env', added, 0o600);
  for (const [file, content] of Object.entries({ ...plan.files, [CONFIG]: text })) {
    writeFileSync(file, content, { flag: 'wx' });
  }
  return secrets[AGENT_TOKEN];
}

/** Editors start a server with a PATH of their own, so the snippet names Node and this program in full. */
function clientSnippet(token: string): string {
  const env = { DEEDGATE_URL: DEFAULT_URL, DEEDGATE_TOKEN: token };
  const deedgate = { command: process.execPath, args: [process.argv[1], 'mcp'], env };
  return `Put this in your MCP client's settings, and remove the server's own entry there:

${JSON.stringify({ mcpServers: { deedgate } }, null, 2)}`;
}

const fromEnvFile = (name: string) => `$(sed -n 's/^${name}=//p' .env)`;

const STARTER_CALL = `In another terminal, ask for an effect as the agent:

  curl '${DEFAULT_URL}/v1/actions?wait=5' -H "Authorization: Bearer ${fromEnvFile(AGENT_TOKEN)}" \\
    -H 'Content-Type: application/json' -d '${JSON.stringify(STARTER_REQUEST)}'`;

function nextSteps({ tools, files }: Plan, connect: string): string {
  const deedgate = process.env['npm_command'] === 'exec' ? 'npx deedgate' : 'deedgate';
  const reads = tools.filter((tool) => tool.reads).length;
  return `Wrote ${[CONFIG, ...Object.keys(files)].join(' and ')}. The secrets are in .env, which git ignores.
Tools that run at once: ${reads}. Tools that wait for you: ${tools.length - reads}.

Start the gate:

  ${deedgate} serve

${connect}

Decide at ${DEFAULT_URL} (sign in with ${PERSON_TOKEN} from .env), or here:

  export DEEDGATE_TOKEN=${fromEnvFile(PERSON_TOKEN)}
  ${deedgate} review list
  ${deedgate} review approve ID --release`;
}

export async function init({ mcp, read }: InitOptions): Promise<void> {
  refuseToOverwrite([CONFIG]);
  if (spawnSync('git', ['ls-files', '--error-unmatch', '.env'], { stdio: 'ignore' }).status === 0) {
    throw new Error('Git tracks the .env here, so it cannot hold secrets. Use another folder');
  }
  if (mcp === undefined) {
    if (read) throw new Error('--read names tools of an MCP server, so it needs --mcp');
    refuseToOverwrite(Object.keys(STARTER.files));
    write(STARTER);
    return print(nextSteps(STARTER, STARTER_CALL));
  }
  const plan = await (await import('./init-server')).planFor(mcp, read);
  print(nextSteps(plan, clientSnippet(write(plan))));
}
