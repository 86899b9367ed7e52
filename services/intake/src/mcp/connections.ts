import { actorOf, isOpen } from '@deedgate/contracts';
import type { RunState } from '@deedgate/domain';
import type { Runtime } from '@deedgate/runtime';
import { LRUCache } from 'lru-cache';
import { latestGeneration } from '../repeats';
import type { Caller } from './caller';

/** An agent that fills a run faster than this is running away, and is stopped for the rest of the time. */
const SHORTEST_RUN_MS = 600_000;
const EVIDENCE_READS = 20;
const EVIDENCE_STEPS = 100;

export interface CurrentRun {
  id: string;
  state?: RunState;
  /** For a run that has stopped: when the next may begin. */
  nextAt?: number;
}

/**
 * A connection is a session or, for a client without one, all that an agent does for one user. It may last for days,
 * so it is a series of runs: a full one is followed by the next, which inherits its taint. All of that is in the log,
 * so that any replica can take any call.
 */
export class Connections {
  /** Where to start looking for each connection's run. */
  private readonly lastParts = new LRUCache<string, number>({ max: 10_000 });

  /** Whether a step is a read that was delivered, where that can no longer change. A result is costly to load. */
  private readonly delivered = new LRUCache<string, boolean>({ max: 20_000 });

  constructor(private readonly runtime: Runtime) {}

  async runOf(caller: Caller): Promise<CurrentRun> {
    if (caller.run !== undefined) return { id: caller.run, state: await this.load(caller, caller.run) };
    const { names, now } = this.runtime;
    const connection = names.hash('connection', caller.agent.id, caller.user, caller.session ?? '');
    const idAt = (part: number) => `mcp-${connection.slice(0, 20)}-${part}`;
    const exists = async (part: number) => (await this.load(caller, idAt(part))) !== undefined;

    for (let part = this.lastParts.get(connection) ?? Math.max(1, await latestGeneration(exists)); ; part++) {
      const id = idAt(part);
      const state = await this.load(caller, id);
      // Asked at every call, since a read in the run before may have ended after this run began.
      const source = part > 1 && !state?.tainted && (await this.load(caller, idAt(part - 1)))?.taintedBy;
      if (source) await this.taint(caller, id, source);
      const nextAt = state?.stopped && (await this.nextRunAt(caller, state));
      if (nextAt !== undefined && nextAt <= now()) continue;
      this.lastParts.set(connection, part);
      return { id, state, nextAt };
    }
  }

  async taint({ agent }: Caller, runId: string, action: string): Promise<void> {
    const { runs, names } = this.runtime;
    await runs.update(names.run(agent.id, runId), actorOf(agent), ({ tainted }) =>
      tainted ? [] : [{ type: 'run.tainted', data: { action } }],
    );
  }

  /** The run's latest reads that the agent was given, oldest first, or else the run itself. */
  async evidenceIn({ id, state }: CurrentRun): Promise<string[]> {
    const reads: string[] = [];
    for (const { action } of state?.steps.slice(-EVIDENCE_STEPS).reverse() ?? []) {
      if (this.delivered.get(action) ?? (await this.isDeliveredRead(action))) reads.unshift(action);
      if (reads.length === EVIDENCE_READS) break;
    }
    return reads.length > 0 ? reads : [`run:${id}`];
  }

  private async isDeliveredRead(id: string): Promise<boolean> {
    const step = await this.runtime.actions.load(id);
    if (!step || (step.request.kind === 'read' && isOpen(step.status))) return false;
    const isDelivered = step.request.kind === 'read' && step.status === 'succeeded';
    this.delivered.set(id, isDelivered);
    return isDelivered;
  }

  /** A cancelled session stays so until its client connects again. A client without a session cannot do that. */
  private async nextRunAt({ session }: Caller, { stopped, steps: [first] }: RunState): Promise<number | undefined> {
    if (stopped === 'cancelled' && session !== undefined) return undefined;
    const opening = first && (await this.runtime.actions.load(first.action));
    return opening ? Date.parse(opening.requestedAt) + SHORTEST_RUN_MS : 0;
  }

  private load({ agent }: Caller, runId: string): Promise<RunState | undefined> {
    return this.runtime.runs.load(this.runtime.names.run(agent.id, runId));
  }
}
