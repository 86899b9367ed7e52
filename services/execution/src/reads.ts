import type { ActionFact } from '@deedgate/contracts';
import { type ActionState, toolIn } from '@deedgate/domain';
import { reportOf } from './outcomes';
import { effectCallOf } from './tools';
import { ACTOR, type Workbench } from './workbench';

/** Reads a resource for policy. */
export async function observe(bench: Workbench, state: ActionState): Promise<ActionState> {
  if (!state.look) return state;
  const seen = await bench.observe((await bench.runtime.control.current()).rulebook, state.look, state);
  return (
    await bench.commit(state, [
      { type: 'resource.observed', data: { ok: seen.observation !== undefined }, secret: seen },
    ])
  ).state;
}

async function callRead(bench: Workbench, state: ActionState): Promise<ActionFact> {
  const { rulebook, version } = await bench.runtime.control.current();
  if (state.assessment?.policy_version !== version)
    return { type: 'assessment.requested', data: { reason: 'stale_rulebook' } };
  const name = state.request.tool;
  const outcome = await bench.read(rulebook, name, state, state.content?.payload ?? {});
  const untrusted = toolIn(rulebook, name)?.untrusted === true;
  if (untrusted) await bench.runtime.runs.taint(state, ACTOR);
  return { type: 'read.completed', data: { ok: outcome.kind === 'done', untrusted }, secret: reportOf(outcome) };
}

/** Calls a read tool for the agent. */
export async function read(bench: Workbench, state: ActionState): Promise<ActionState> {
  return (await bench.commit(state, [await callRead(bench, state)])).state;
}

/** Ends a dry run with the call that would have been made. */
export async function preview(bench: Workbench, state: ActionState): Promise<ActionState> {
  const bound = bench.tools.bind((await bench.runtime.control.current()).rulebook, state.request.tool);
  const call = bound ? bound.connector.describe(effectCallOf(bound, state)) : null;
  return (await bench.commit(state, [{ type: 'call.previewed', data: {}, secret: { call } }])).state;
}
