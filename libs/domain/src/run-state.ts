import type { Circumstances, Recorded, Rulebook, RunFact, RunUpdate } from '@deedgate/contracts';

export interface RunStep {
  action: string;
  fingerprint: string;
}

export interface RunState {
  steps: RunStep[];
  /** An index of the earlier steps, so that a long run is not searched whole at each step. */
  indexed?: { count: number; actions: Set<string>; repeats: Map<string, number> };
  tainted: boolean;
  /** The action that brought the taint. */
  taintedBy?: string;
  stopped?: Circumstances['run_stopped'];
  report: RunUpdate;
  /** About what its updates take in the log. */
  updateBytes?: number;
}

/** For how long a taint holds where there is no run id. */
export const SHARED_TAINT_MS = 3_600_000;

const HEADER_BYTES = 500;

export const NEW_RUN: RunState = { steps: [], indexed: undefined, tainted: false, report: {} };

const INDEX_EVERY = 128;

function withStep(run: RunState, step: RunStep): RunState {
  const steps = [...run.steps, step];
  if (steps.length % INDEX_EVERY !== 0) return { ...run, steps };
  const indexed = { count: steps.length, actions: new Set<string>(), repeats: new Map<string, number>() };
  for (const { action, fingerprint } of steps) {
    indexed.actions.add(action);
    indexed.repeats.set(fingerprint, (indexed.repeats.get(fingerprint) ?? 0) + 1);
  }
  return { ...run, steps, indexed };
}

const latestSteps = ({ steps, indexed }: RunState) => steps.slice(indexed?.count);

export function evolveRun(run: RunState = NEW_RUN, event: Recorded<RunFact>): RunState {
  switch (event.type) {
    case 'run.stepped':
      return withStep(run, event.data);
    case 'run.tainted':
      return { ...run, tainted: true, taintedBy: event.data.action };
    case 'run.stopped':
      return { ...run, stopped: event.data.reason };
    case 'run.updated': {
      const updateBytes = (run.updateBytes ?? 0) + HEADER_BYTES + (event.sealed?.ciphertext.length ?? 0);
      return { ...run, report: { ...run.report, ...event.secret }, updateBytes };
    }
  }
}

export const hasStep = (run: RunState, action: string) =>
  run.indexed?.actions.has(action) || latestSteps(run).some((step) => step.action === action);

/** Counts an action as a step of its run, once, or stops the run if the step is one too many. */
export function takeStep(run: RunState, step: RunStep, budget: Rulebook['runs']): RunFact[] {
  if (run.stopped || hasStep(run, step.action)) return [];
  if (run.steps.length >= budget.max_steps) return [{ type: 'run.stopped', data: { reason: 'step_budget' } }];
  const lately = latestSteps(run).filter(({ fingerprint }) => fingerprint === step.fingerprint).length;
  const repeats = lately + (run.indexed?.repeats.get(step.fingerprint) ?? 0);
  if (repeats >= budget.max_repeats) return [{ type: 'run.stopped', data: { reason: 'loop' } }];
  return [{ type: 'run.stepped', data: step }];
}

/** `takeStep` for each in turn. */
export function takeSteps(before: RunState, asked: { step: RunStep; budget: Rulebook['runs'] }[]): RunFact[] {
  const facts: RunFact[] = [];
  let run = before;
  for (const [index, { step, budget }] of asked.entries()) {
    const [fact] = takeStep(run, step, budget);
    if (!fact) continue;
    facts.push(fact);
    if (fact.type === 'run.stopped' || index === asked.length - 1) break;
    run = withStep(run, step);
  }
  return facts;
}
