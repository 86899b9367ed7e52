import { type Config, ConnectorConfig, parseConfig } from '@deedgate/config';
import { ACTION_ID_PREFIX, isUnresolved, type Rulebook, SERVICES } from '@deedgate/contracts';
import { type ActionState, nextStep } from '@deedgate/domain';
import { AgentClient, ReviewerClient } from '@deedgate/sdk';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { destination, pino } from 'pino';
import { type Gate, startGate } from '../server/start-gate';
import type { Scenario } from './format';
import { World } from './world';

const POLL_MS = 5;
const REST_WITHIN_MS = 60_000;

const scripted = (rulebook: Rulebook): Rulebook => {
  const tools = Object.entries(rulebook.tools).map(
    ([name, tool]) => [name, { ...tool, connector: 'script', operation: name }] as const,
  );
  return { ...rulebook, tools: Object.fromEntries(tools) };
};

/** The user's names, roles and rules on a blank configuration, so that no connector or notice of theirs can be reached. */
function configFor(config: Config, url: string, tokenOf: (kind: string, name: string) => string): Config {
  const withTokens = <T>(kind: string, entries: Map<string, T>) =>
    new Map(
      [...entries].map(([name, entry]) => [name, { ...entry, token_hashes: [hash('sha256', tokenOf(kind, name))] }]),
    );
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  return {
    ...parseConfig('tools: {}', { fileName: '', env: {}, services: [] }),
    agents: withTokens('agent', config.agents),
    people: withTokens('person', config.people),
    reviewer_services: withTokens('service', config.reviewer_services),
    rulebook: scripted(config.rulebook),
    connectors: new Map([['script', ConnectorConfig.parse({ type: 'webhook', url, secret })]]),
  };
}

/** One scenario's own gate: the real services, on an empty temporary store, with a clock that can be moved on. */
export class Stage {
  private readonly actions = new Set<string>();

  private constructor(
    readonly world: World,
    readonly config: Config,
    private readonly gate: Gate,
    private readonly tokenOf: (kind: string, name: string) => string,
    readonly travel: (ms: number) => void,
  ) {}

  static async use(config: Config, { scripts, now }: Scenario, play: (stage: Stage) => Promise<void>): Promise<void> {
    const world = new World(config.rulebook, [...scripts]);
    const server = createServer(world.serve);
    const dataDir = await mkdtemp(join(tmpdir(), 'deedgate-test-'));
    const seed = randomBytes(32).toString('hex');
    const tokenOf = (kind: string, name: string) => hash('sha256', `${seed} ${kind} ${name}`);
    let skew = now === undefined ? 0 : Date.parse(now) - Date.now();
    let gate: Gate | undefined;
    try {
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const address = server.address();
      gate = await startGate({
        config: configFor(config, `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}`, tokenOf),
        services: SERVICES.filter((service) => service !== 'audit'),
        dataDir,
        port: 0,
        host: '127.0.0.1',
        env: {},
        log: pino({ level: 'error' }, destination(2)),
        now: () => Date.now() + skew,
      });
      await play(new Stage(world, config, gate, tokenOf, (ms) => void (skew += ms)));
    } finally {
      await gate?.close();
      server.close().closeAllConnections();
      await rm(dataDir, { recursive: true, force: true });
    }
  }

  agent(name: string): AgentClient {
    return new AgentClient({ url: this.gate.url, token: this.tokenOf('agent', name) });
  }

  /** Anyone may try to decide, also an agent. The gate says who can. */
  reviewer(name: string): ReviewerClient {
    const { people, reviewer_services: services } = this.config;
    const kind = people.has(name) ? 'person' : services.has(name) ? 'service' : 'agent';
    return new ReviewerClient({ url: this.gate.url, token: this.tokenOf(kind, name) });
  }

  /** Gives the action once the gate has done all that it will do by itself, for this one and all before it. */
  async atRest(id: string): Promise<ActionState> {
    this.actions.add(id);
    await this.rest();
    const state = await this.gate.runtime.actions.load(id);
    if (!state) throw new Error(`The gate has lost ${id}`);
    return state;
  }

  async rest(): Promise<void> {
    const deadline = Date.now() + REST_WITHIN_MS;
    for (const id of this.actions) {
      while (await this.isBusy(id)) {
        if (Date.now() > deadline) throw new Error(`The gate was still at work after ${REST_WITHIN_MS / 1000} seconds`);
        await sleep(POLL_MS);
      }
    }
  }

  private async isBusy(id: string): Promise<boolean> {
    const { actions, now } = this.gate.runtime;
    const state = await actions.load(id);
    const next = state && nextStep(state);
    if (!state || !next) return false;
    if (state.held?.by.startsWith(ACTION_ID_PREFIX)) {
      const holder = await actions.load(state.held.by);
      return !holder || !isUnresolved(holder.status) || (await this.isBusy(holder.id));
    }
    const waits = next.step === 'review' || state.status === 'unknown';
    return !waits || (next.at !== undefined && Date.parse(next.at) <= now());
  }
}
