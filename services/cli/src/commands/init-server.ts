import { JsonObject, ToolName } from '@deedgate/contracts';
import { listMcpTools, type McpServer, mcpSecrets } from '@deedgate/execution';
import { compilePayloadSchema, didYouMean, matchesPattern } from '@deedgate/rules';
import type { Tool } from '@modelcontextprotocol/client';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve } from 'node:path';
import { split } from 'shlex';
import { agrees, atTerminal } from '../terminal';
import { oneLine, table } from '../terminal-text';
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
    .map((word): [string, string] => [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)]);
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

/** What a server says of its tools is only a hint. The user alone makes one a read. */
async function askForReads(listed: Tool[]): Promise<string[]> {
  const claimed = listed.filter(({ annotations }) => annotations?.readOnlyHint === true);
  const names = claimed.map(({ name }) => name);
  if (names.length === 0) return [];
  if (atTerminal()) {
    const rows = claimed.map(({ name, description = '' }) => [
      ` ${name}`,
      description.replace(/\s+/g, ' ').slice(0, 80),
    ]);
    process.stderr.write(
      `The server says that these tools only read. The gate cannot check that.\n\n${table(rows)}\n\n`,
    );
    if (await agrees('Let them run without review?')) return names;
  }
  const mend = 'Each waits for review until you mark it as a read in deedgate.yaml, or start over with --read';
  warn(oneLine(`The server says that these only read: ${names.join(',')}. ${mend}.`));
  return [];
}

function namesMatching(patterns: string[], names: string[]): string[] {
  const stray = patterns.find((pattern) => !names.some((name) => matchesPattern([pattern], name)));
  if (stray === undefined) return names.filter((name) => matchesPattern(patterns, name));
  throw new Error(oneLine(`The server has no tool "${stray}".${didYouMean(stray, names)} It has: ${names.join(', ')}`));
}

export async function planFor(line: string, named: string[] | undefined): Promise<Plan> {
  const server = serverOf(line.trim());
  const patterns = readsAllowed(server, named);
  const listed = await listMcpTools(server);
  const names = listed.map(({ name }) => name);
  const reads = new Set(patterns ? namesMatching(patterns, names) : await askForReads(listed));
  const taken = new Set(names);
  const tools = listed.flatMap(({ name: operation, description, inputSchema }): PlannedTool[] => {
    const input = usableSchema(operation, inputSchema);
    if (!input) return [];
    const name = freeName(operation, taken);
    return [{ name, ...(name !== operation && { operation }), description, input, reads: reads.has(operation) }];
  });
  if (tools.length === 0) throw new Error('The server has no tools to put behind the gate');
  return { ...(await withoutSecrets(server)), tools, files: {} };
}
