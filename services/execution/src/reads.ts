import type { ActionFact } from '@deedgate/contracts';
import { type ActionState, type ControlState, toolIn } from '@deedgate/domain';
import { reportOf } from './outcomes';
import { effectCallOf } from './tools';
import { ACTOR, type Workbench } from './workbench';

/** Runs a read in a slot of its connector, and records what it gives. */
async function record(
  bench: Workbench,
  seen: ActionState,
  tool: string,
  read: (control: ControlState) => Promise<ActionFact>,
): Promise<ActionState> {
  const { control, stopping } = bench.runtime;
  const run = async () => (stopping.aborted ? undefined : read(await control.current()));
  const fact = await (bench.tools.bind((await control.current()).rulebook, tool)?.slot(run) ?? run());
  return fact ? (await bench.commit(seen, [fact])).state : seen;
}

/** Reads a resource for policy. */
export function observe(bench: Workbench, state: ActionState): Promise<ActionState> {
  const { look } = state;
  if (!look) return Promise.resolve(state);
  return record(bench, state, look.tool, async ({ rulebook }) => {
    const seen = await bench.observe(rulebook, look, state);
    return { type: 'resource.observed', data: { ok: seen.observation !== undefined }, secret: seen };
  });
}

/** Calls a read tool for the agent. */
export function read(bench: Workbench, state: ActionState): Promise<ActionState> {
  const name = state.request.tool;
  return record(bench, state, name, async ({ rulebook, version }) => {
    if (state.assessment?.policy_version !== version) {
      return { type: 'assessment.requested', data: { reason: 'stale_rulebook' } };
    }
    const outcome = await bench.read(rulebook, name, state, state.content?.payload ?? {});
    const untrusted = toolIn(rulebook, name)?.untrusted === true;
    if (untrusted) await bench.runtime.runs.taint(state, ACTOR);
    return { type: 'read.completed', data: { ok: outcome.kind === 'done', untrusted }, secret: reportOf(outcome) };
  });
}

/** Ends a dry run with the call that would have been made. */
export async function preview(bench: Workbench, state: ActionState): Promise<ActionState> {
  const bound = bench.tools.bind((await bench.runtime.control.current()).rulebook, state.request.tool);
  const call = bound ? bound.connector.describe(effectCallOf(bound, state)) : null;
  return (await bench.commit(state, [{ type: 'call.previewed', data: {}, secret: { call } }])).state;
}
