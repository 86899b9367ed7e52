import { durationMs, type JsonObject, LIMITS, type Rulebook, type Tool } from '@deedgate/contracts';
import { type ActionState, toolIn } from '@deedgate/domain';
import type { Runtime } from '@deedgate/runtime';
import { randomUUID } from 'node:crypto';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Call, type Connector, openConnector, type Outcome } from './connectors';

export interface Line {
  connector: Connector;
  /** Runs a task in one of the connector's slots, so that a provider which hangs fills only its own. */
  slot: LimitFunction;
  maxAttempts: number;
  budgetMs: number;
}

/** A tool of the rulebook, joined to this process's connector for it. */
export interface BoundTool extends Line {
  name: string;
  tool: Tool;
  timeoutMs: number;
}

/** The only holder of connectors, and so of credentials. */
export class Tools {
  constructor(private readonly lines: Map<string, Line>) {}

  static async open({ config, log }: Runtime): Promise<Tools> {
    const lines = new Map<string, Line>();
    for (const [name, entry] of config.connectors) {
      const connector = await openConnector(entry, log.child({ connector: name }));
      lines.set(name, {
        connector,
        slot: pLimit(entry.concurrency),
        maxAttempts: entry.max_attempts,
        budgetMs: durationMs(entry.retry_budget),
      });
    }
    return new Tools(lines);
  }

  /** Nothing if the rulebook lacks the tool, or this process lacks its connector. */
  bind(rulebook: Rulebook | undefined, name: string): BoundTool | undefined {
    const tool = toolIn(rulebook, name);
    const line = tool && this.lines.get(tool.connector);
    return tool && line && { name, tool, timeoutMs: durationMs(tool.timeout), ...line };
  }

  /** A read on an action's behalf. It gets a key of its own, or a receiver that honours keys would replay an old answer. */
  read(rulebook: Rulebook | undefined, name: string, state: ActionState, payload: JsonObject): Promise<Outcome> {
    const bound = this.bind(rulebook, name);
    if (!bound) return Promise.resolve(unavailable(name));
    return bound.connector.call(callOf(bound, state, `read_${randomUUID()}`, payload), bound.timeoutMs);
  }

  async close(): Promise<void> {
    await Promise.all([...this.lines.values()].map(({ connector }) => connector.close()));
  }
}

const unavailable = (name: string): Outcome => ({
  kind: 'refused',
  error: `No connector is configured for ${name}.`,
});

const callOf = ({ name, tool }: BoundTool, state: ActionState, key: string, payload: JsonObject): Call => ({
  requestId: state.id,
  key,
  operation: tool.operation ?? name,
  payload,
  userId: state.content?.user_id ?? '',
  input: tool.input,
  roomBytes: (state.look ?? state.assessed?.look) ? undefined : LIMITS.loneResultBytes,
});

/** The stored payload, under the key of the EffectRequest. */
export const effectCallOf = (bound: BoundTool, state: ActionState): Call =>
  callOf(bound, state, state.effectRequest?.idempotency_key ?? state.id, state.content?.payload ?? {});
