import { Problem, type RequestData, type Rulebook, RunFact } from '@deedgate/contracts';
import {
  type ActionState,
  evolveRun,
  NEW_RUN,
  type RunState,
  type RunStep,
  SHARED_TAINT_MS,
  takeSteps,
} from '@deedgate/domain';
import { Boarding } from './boarding';
import type { Ledger, Streams } from './ledger';
import { lastEventKind, StreamKind } from './stream-kind';

const RUN = new StreamKind<RunState, RunFact>({ facts: RunFact, evolve: evolveRun });
const SHARED_TAINT = lastEventKind(RunFact);

export const runStream = (run: string) => `run-${run}`;

/** Calls without a run id share one taint for each agent and user. */
const sharedTaintStream = ({ subject, agent }: RequestData) => `run-shared-${subject}-${agent}`;

/** The `run-…` streams. A run is named by `Names.run`. */
export class Runs {
  private boarding?: Boarding<{ step: RunStep; budget: Rulebook['runs'] }, RunState>;

  constructor(
    private readonly ledger: Ledger,
    private readonly streams: Streams = ledger,
  ) {}

  load(run: string): Promise<RunState | undefined> {
    return this.streams.load(RUN, runStream(run));
  }

  /** The run of this id among these agents' runs. */
  async find(runId: string, agents: string[]): Promise<{ agent: string; name: string; run: RunState }> {
    const found = [];
    for (const agent of agents) {
      const name = this.ledger.names.run(agent, runId);
      const run = await this.load(name);
      if (run) found.push({ agent, name, run });
    }
    if (found.length > 1)
      throw new Problem(409, 'ambiguous_run', 'Several agents used this run id. Name one with ?agent=.');
    if (!found[0]) throw new Problem(404, 'run_not_found', 'There is no such run.');
    return found[0];
  }

  /** A run's own text is sealed under a key of its own, since it can arrive before any user is named. */
  async update(run: string, actor: string, decide: (run: RunState) => RunFact[]): Promise<RunState> {
    return (
      (await this.streams.update(RUN, runStream(run), { actor, subject: run }, (state) => decide(state ?? NEW_RUN))) ??
      NEW_RUN
    );
  }

  /** Counts an action as a step of its run, unless the run is stopped or this stops it. */
  step(run: string, step: RunStep, budget: Rulebook['runs']): Promise<RunState> {
    this.boarding ??= new Boarding((name, close) =>
      this.update(name, 'policy', (before) => takeSteps(before, close())),
    );
    return this.boarding.board(run, { step, budget });
  }

  async taint({ id, request }: ActionState, actor: string): Promise<void> {
    const tainted: RunFact = { type: 'run.tainted', data: { action: id } };
    if (request.run) await this.update(request.run, actor, (run) => (run.tainted ? [] : [tainted]));
    else await this.streams.update(SHARED_TAINT, sharedTaintStream(request), { actor }, () => [tainted]);
  }

  async isTainted(request: RequestData): Promise<boolean> {
    if (request.run) return (await this.load(request.run))?.tainted === true;
    const last = await this.streams.load(SHARED_TAINT, sharedTaintStream(request));
    return last !== undefined && this.ledger.now() - Date.parse(last.occurred_at) < SHARED_TAINT_MS;
  }
}
