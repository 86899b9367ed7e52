import { ACTION_ID_PREFIX, type Circumstances, type RequestContent, type Rulebook } from '@deedgate/contracts';
import { type ActionState, hasStep, isTaintedEvidence } from '@deedgate/domain';
import type { Runtime } from '@deedgate/runtime';

export type Sources = Pick<Runtime, 'actions' | 'runs' | 'names'>;

export const ACTOR = 'policy';

/** Counts the action as a step of its run, and says whether the run lets it go on. */
async function stepInRun(
  { runs, names }: Sources,
  state: ActionState,
  content: RequestContent,
  budget: Rulebook['runs'],
) {
  const { run, tool } = state.request;
  if (!run) return undefined;
  const step = { action: state.id, fingerprint: names.step(tool, content.payload) };
  const after = await runs.step(run, step, budget);
  // A step taken before the budget ran out still stands. Only cancelling reaches back.
  return after.stopped === 'cancelled' || !hasStep(after, state.id) ? after.stopped : undefined;
}

/** Reads from other streams what a decision depends on. */
export async function gatherCircumstances(
  sources: Sources,
  state: ActionState,
  content: RequestContent,
  rulebook: Rulebook | undefined,
): Promise<Circumstances> {
  if (state.request.undoes) return {};
  const runStopped = rulebook && (await stepInRun(sources, state, content, rulebook.runs));

  const missing: number[] = [];
  let citesTaint = false;
  for (const [index, ref] of content.evidence_refs.entries()) {
    if (!ref.startsWith(ACTION_ID_PREFIX)) continue;
    const cited = ref === state.id ? undefined : await sources.actions.load(ref);
    if (cited) citesTaint ||= isTaintedEvidence(cited);
    else missing.push(index);
  }
  if (citesTaint) await sources.runs.taint(state, ACTOR);

  // Once tainted, always: the hour of a shared taint must not run out from under a waiting action.
  const tainted =
    citesTaint || state.assessment?.circumstances.tainted || (await sources.runs.isTainted(state.request));
  return {
    tainted: tainted || undefined,
    run_stopped: runStopped,
    missing_evidence: missing.length > 0 ? missing : undefined,
  };
}
