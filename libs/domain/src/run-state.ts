import type { Circumstances, Recorded, Rulebook, RunFact, RunUpdate } from '@deedgate/contracts';

export interface RunStep {
  action: string;
  fingerprint: string;
}

export interface RunState {
  steps: RunStep[];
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

export const NEW_RUN: RunState = { steps: [], tainted: false, report: {} };

export function evolveRun(run: RunState = NEW_RUN, event: Recorded<RunFact>): RunState {
  switch (event.type) {
    case 'run.stepped':
      return { ...run, steps: [...run.steps, event.data] };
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
  run.steps.findLast((step) => step.action === action) !== undefined;

/** Counts an action as a step of its run, once, or stops the run if the step is one too many. */
export function takeStep(run: RunState, step: RunStep, budget: Rulebook['runs']): RunFact[] {
  if (run.stopped || hasStep(run, step.action)) return [];
  if (run.steps.length >= budget.max_steps) return [{ type: 'run.stopped', data: { reason: 'step_budget' } }];
  const repeats = run.steps.filter(({ fingerprint }) => fingerprint === step.fingerprint).length;
  if (repeats >= budget.max_repeats) return [{ type: 'run.stopped', data: { reason: 'loop' } }];
  return [{ type: 'run.stepped', data: step }];
}

/** `takeStep` for each in turn. */
export function takeSteps(before: RunState, asked: { step: RunStep; budget: Rulebook['runs'] }[]): RunFact[] {
  const facts: RunFact[] = [];
  const run = { ...before, steps: [...before.steps] };
  for (const { step, budget } of asked) {
    const [fact] = takeStep(run, step, budget);
    if (fact) facts.push(fact);
    if (fact?.type === 'run.stepped') run.steps.push(step);
    else if (fact) break;
  }
  return facts;
}
