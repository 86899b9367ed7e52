import {
  ActionRequest,
  awaitsPerson,
  hasEffect,
  REASON_ARGUMENT,
  type Status,
  timestamp,
  validate,
} from '@deedgate/contracts';
import { type ActionState, deliverableReport, isTaintedEvidence, toolIn } from '@deedgate/domain';
import { isSettled, isSettledOrAwaitsPerson, type Runtime } from '@deedgate/runtime';
import type { Intake } from '../intake';
import type { Caller } from './caller';
import { Connections, type CurrentRun } from './connections';
import type { ProgressReporter } from './progress';
import type { Outcome } from './results';

const PERSON_SECONDS = 3;
/** More for a tool that is at work. Clients give up at 60. */
const TOOL_SECONDS = 27;

export interface ToolCall {
  name: string;
  args: Record<string, unknown>;
  progress?: ProgressReporter;
}

const FULL_RUN: Record<string, string> = { step_budget: 'runs.max_steps', loop: 'runs.max_repeats' };
const denialCode = ({ assessment }: ActionState) => assessment?.denial?.code ?? '';

/** A model passes this on to a user, who would otherwise see only that every tool has stopped working. */
function wayOn(caller: Caller, { nextAt }: CurrentRun, code: string): string | undefined {
  const setting = FULL_RUN[code];
  if (caller.run !== undefined || !(setting || code === 'run_cancelled')) return undefined;
  const when = nextAt ? `at ${timestamp(nextAt)}` : 'once they reconnect this MCP server';
  return `Tell the user that calls work again ${when}${setting ? `, and that the gate's ${setting} sets this limit` : ''}.`;
}

/** What an MCP call does in the gate, whatever the revision or the form of its reply. */
export class Gateway {
  private readonly connections;

  constructor(
    private readonly runtime: Runtime,
    private readonly intake: Intake,
  ) {
    this.connections = new Connections(runtime);
  }

  /** Ends once the action is settled or needs a person, or after a few seconds. */
  async call(caller: Caller, call: ToolCall): Promise<Outcome> {
    const run = await this.connections.runOf(caller);
    const outcome = await this.submit(caller, run, call);
    const code = denialCode(outcome.state);
    if (!code) return outcome;
    const after = await this.connections.runOf(caller);
    if (FULL_RUN[code] && after.id !== run.id) return this.submit(caller, after, call);
    return { ...outcome, advice: wayOn(caller, after, code) };
  }

  /** Gives a person who is at the console a moment, so that a quick approval needs no second call. */
  async linger(outcome: Outcome, progress?: ProgressReporter): Promise<Outcome> {
    if (!awaitsPerson(outcome.state.status)) return outcome;
    return { ...outcome, state: await this.wait(outcome.state, PERSON_SECONDS, isSettled, progress) };
  }

  async look(caller: Caller, id: string): Promise<ActionState> {
    return this.runtime.actions.loadFor(caller.agent, id);
  }

  async status(caller: Caller, id: string): Promise<Outcome> {
    const state = await this.runtime.watcher.wait(await this.look(caller, id), PERSON_SECONDS, isSettled);
    return { state, later: true };
  }

  async cancel(caller: Caller, id: string): Promise<Outcome> {
    return { state: await this.intake.cancel(caller.agent, id), later: true };
  }

  /** Outsiders' text taints the run that receives it, also where another run asked for it. */
  async beforeDelivery(caller: Caller, state: ActionState): Promise<void> {
    if (!deliverableReport(state)) return;
    const { rulebook } = await this.runtime.control.current();
    if (!isTaintedEvidence(state) && !toolIn(rulebook, state.request.tool)?.untrusted) return;
    await this.connections.taint(caller, (await this.connections.runOf(caller)).id, state.id);
  }

  private async submit(caller: Caller, run: CurrentRun, { name, args, progress }: ToolCall): Promise<Outcome> {
    const tool = toolIn((await this.runtime.control.current()).rulebook, name);
    const { [REASON_ARGUMENT]: reason, ...payload } = args;
    const request = validate(ActionRequest, {
      action_type: name,
      payload,
      reason,
      user_id: caller.user,
      run_id: run.id,
      evidence_refs: tool && hasEffect(tool.risk) ? await this.connections.evidenceIn(run) : [],
    });
    const { state: submitted, duplicate } = await this.intake.submit(caller.agent, request);
    // What an earlier call did is no progress of this one.
    if (duplicate && isSettled(submitted.status)) return { state: submitted, duplicate };
    let state = await this.wait(submitted, PERSON_SECONDS, isSettledOrAwaitsPerson, progress);
    if (!state.held) state = await this.wait(state, TOOL_SECONDS, isSettledOrAwaitsPerson, progress);
    return { state, duplicate };
  }

  /** Only a caller who asked for progress is woken by the changes on the way. */
  private async wait(
    known: ActionState,
    seconds: number,
    until: (status: Status) => boolean,
    progress?: ProgressReporter,
  ) {
    const { watcher } = this.runtime;
    if (!progress) return watcher.wait(known, seconds, until);
    const deadline = performance.now() + seconds * 1000;
    let [state, moved] = [known, true];
    for (progress(state); moved && !until(state.status); progress(state)) {
      const { status } = state;
      state = await watcher.wait(state, (deadline - performance.now()) / 1000, (next) => next !== status);
      moved = state.status !== status;
    }
    return state;
  }
}
