import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import { AgentClient } from '../agent-client';
import { AuditorClient } from '../auditor-client';
import { launch } from '../gate-process';
import { ReviewerClient } from '../reviewer-client';
import { webhookHandler, type WebhookOptions } from './webhook';

export interface TestGateOptions extends Partial<Pick<WebhookOptions, 'tools' | 'onError'>> {
  /** The text of a configuration. Its tokens are replaced, so their variables need not be set. */
  config: string;
  /** Values for the configuration's other variables. None is taken from the real environment, or from a `.env`. */
  env?: Record<string, string>;
}

export interface TestGate {
  url: string;
  token(name: string): string;
  agent(name: string): AgentClient;
  reviewer(name: string): ReviewerClient;
  auditor(name: string): AuditorClient;
  /** Stops the gate and starts it again, on the same port and data. */
  restart(): Promise<void>;
  /** Stops the gate and deletes its data. */
  stop(): Promise<void>;
}

const Entries = z.record(z.string(), z.record(z.string(), z.unknown())).optional();
const Sections = z.looseObject({ agents: Entries, people: Entries, reviewer_services: Entries, connectors: Entries });

const Address = z.object({ port: z.number() });

const random = () => randomBytes(32).toString('base64');

function giveTokens({ agents, people, reviewer_services }: z.infer<typeof Sections>): Map<string, string> {
  const tokens = new Map<string, string>();
  for (const [name, entry] of [agents, people, reviewer_services].flatMap((section) => Object.entries(section ?? {}))) {
    delete entry.token_sha256;
    entry.token = random();
    tokens.set(name, String(entry.token));
  }
  return tokens;
}

/**
 * Starts the real gate, with its embedded store, on a free port and a temporary folder. Given `tools`, those functions
 * stand in for every webhook and MCP connector, so that a production rulebook can be tested without reaching those.
 */
export async function startGate({ config, tools, onError, env }: TestGateOptions): Promise<TestGate> {
  const sections = Sections.parse(parse(config, { merge: true }));
  const tokens = giveTokens(sections);
  const secret = `whsec_${random()}`;
  const standIn = createServer(webhookHandler({ secret, tools: tools ?? {}, onError }).node);
  await once(standIn.listen(0, '127.0.0.1'), 'listening');
  const standInUrl = `http://127.0.0.1:${Address.parse(standIn.address()).port}`;
  const { connectors = {} } = sections;
  for (const [name, { type, idempotent }] of tools ? Object.entries(connectors) : []) {
    if (type === 'webhook' || type === 'mcp')
      connectors[name] = { type: 'webhook', url: standInUrl, secret, idempotent };
  }

  const folder = await mkdtemp(join(tmpdir(), 'deedgate-test-'));
  const file = join(folder, 'deedgate.yaml');
  await writeFile(file, stringify(sections));
  const cli = fileURLToPath(new URL('../cli.js', import.meta.url));
  const serve = [cli, 'serve', '--config', file, '--data', join(folder, 'data'), '--port'];
  const start = (port: string) => launch([...serve, port], { PATH: process.env.PATH, HOME: process.env.HOME, ...env });
  const cleanUp = async () => {
    standIn.close().closeAllConnections();
    await rm(folder, { recursive: true, force: true });
  };
  let gate = await start('0').catch(async (error: unknown) => {
    await cleanUp();
    throw error;
  });

  const { url } = gate;
  const token = (name: string) => {
    const found = tokens.get(name);
    if (!found) throw new Error(`The configuration has no "${name}"; it has ${[...tokens.keys()].join(', ')}`);
    return found;
  };
  return {
    url,
    token,
    agent: (name) => new AgentClient({ url, token: token(name) }),
    reviewer: (name) => new ReviewerClient({ url, token: token(name) }),
    auditor: (name) => new AuditorClient({ url, token: token(name) }),
    async restart() {
      await gate.stop();
      gate = await start(new URL(url).port);
    },
    stop: () => gate.stop().then(cleanUp),
  };
}
