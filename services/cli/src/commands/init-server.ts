import { JsonObject, ToolName } from '@deedgate/contracts';
import { listMcpTools, type McpServer, mcpSecrets } from '@deedgate/execution';
import { compilePayloadSchema, didYouMean, matchesPattern } from '@deedgate/rules';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve } from 'node:path';
import { split } from 'shlex';
import { agrees, atTerminal } from '../terminal';
import { oneLine } from '../terminal-text';
import type { Plan, PlannedTool } from './init-config';

const warn = (text: string) => void process.stderr.write(`warning: ${text}\n`);

/** A URL, or a command as a shell would read it, with any `NAME=value` before it. No shell runs it. */
function serverOf(line: string): McpServer {
  if (/^https?:\/\//i.test(line)) return { url: line };
  const words = split(process.platform === 'win32' ? line.replaceAll('\\', '\\\\') : line);
  const first = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  if (first < 0) throw new Error('--mcp needs the command that starts the server, as in --mcp "npx some-server"');
  const env = words
    .slice(0, first)
    .map((word) => [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)]);
  return { command: words[first], args: words.slice(first + 1), ...(first > 0 && { env: Object.fromEntries(env) }) };
}

/** The configuration is meant for git, so each value that holds a secret moves to `.env`. */
async function withoutSecrets(server: McpServer): Promise<Pick<Plan, 'server' | 'secrets'>> {
  const found = (await mcpSecrets(server)).filter(Boolean);
  const secrets: Plan['secrets'] = {};
  function kept(value: string): string {
    if (!found.some((secret) => value.includes(secret))) return value.replaceAll('${', () => '$${');
    const name = `DEEDGATE_SERVER_SECRET_${Object.keys(secrets).length + 1}`;
    secrets[name] = value;
    return `\${${name}}`;
  }
  const { url, command, args, env } = server;
  const entry = {
    url: url && kept(url),
    command: command && kept(command),
    args: args?.map(kept),
    env: env && Object.fromEntries(Object.entries(env).map(([name, value]) => [name, kept(value)])),
  };
  return { server: entry, secrets };
}

function freeName(operation: string, taken: Set<string>): string {
  const reserved = /^(deedgate_|support_result$|__proto__$)/.test(operation);
  if (!reserved && ToolName.safeParse(operation).success) return operation;
  const base = `${reserved ? 'server_' : ''}${operation.replace(/[^\w.-]/g, '_')}`.slice(0, 120);
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}_${count}`;
  taken.add(name);
  return name;
}

function usableSchema(name: string, schema: unknown): JsonObject | undefined {
  try {
    const input = JsonObject.parse(schema);
    compilePayloadSchema(input);
    return input;
  } catch (error) {
    warn(oneLine(`${name} is left out, as its schema cannot be used: ${error instanceof Error ? error.message : ''}`));
    return undefined;
  }
}

function holdsThisFolder(argument: string): boolean {
  const way = relative(resolve(argument.replace(/^~(?=\/|$)/, homedir())), '.');
  return argument !== '' && !way.startsWith('..') && !isAbsolute(way);
}

/** A server that can read this folder can hand the agent its reviewer's token, so none of its tools may run unseen. */
function readsAllowed({ args }: McpServer, reads: string[] | undefined): string[] | undefined {
  const folder = args?.find(holdsThisFolder);
  if (folder === undefined) return reads;
  const danger = `The server is given "${folder}", which holds this folder. An agent that reads .env here can approve its own requests.`;
  const mend = 'Run init in a folder outside it, or give the server a subfolder';
  if (reads) throw new Error(`${danger} ${mend}`);
  warn(`${danger} So every tool will wait for review. ${mend}.`);
  return [];
}

/** Reads the server's tools. What it says of them is only a hint: the user alone says that one is a read. */
export async function planFor(line: string, named: string[] | undefined): Promise<Plan> {
  const server = serverOf(line.trim());
  const reads = readsAllowed(server, named);
  const listed = await listMcpTools(server);
  const names = listed.map(({ name }) => name);
  const stray = reads?.find((pattern) => !names.some((name) => matchesPattern([pattern], name)));
  if (stray !== undefined) {
    throw new Error(
      oneLine(`The server has no tool "${stray}".${didYouMean(stray, names)} It has: ${names.join(', ')}`),
    );
  }
  const taken = new Set(names);
  const tools: PlannedTool[] = [];
  const unconfirmed: string[] = [];
  for (const { name: operation, description, inputSchema, annotations } of listed) {
    const input = usableSchema(operation, inputSchema);
    if (!input) continue;
    const claimsToRead = annotations?.readOnlyHint === true;
    const about = oneLine(`${operation}: ${description ?? ''}`.replace(/\s+/g, ' ').slice(0, 160));
    const question = `\n${about}\nThe server ${claimsToRead ? 'says' : 'does not say'} that it only reads. Let it run without review?`;
    const confirmed = reads ? matchesPattern(reads, operation) : atTerminal() && (await agrees(question));
    if (claimsToRead && !confirmed) unconfirmed.push(operation);
    const name = freeName(operation, taken);
    tools.push({ name, ...(name !== operation && { operation }), description, input, reads: confirmed });
  }
  if (tools.length === 0) throw new Error('The server has no tools to put behind the gate');
  if (!reads && !atTerminal() && unconfirmed.length > 0) {
    const mend = 'Each waits for review until you mark it as a read in deedgate.yaml, or start over with --read';
    warn(oneLine(`The server says that these only read: ${unconfirmed.join(',')}. ${mend}.`));
  }
  return { ...(await withoutSecrets(server)), tools, files: {} };
}
