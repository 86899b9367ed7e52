import {
  actorOf,
  type Agent,
  LIMITS,
  type Person,
  Problem,
  type Run,
  type RunUndo,
  type RunUpdate,
} from '@deedgate/contracts';
import type { ActionState, RunState } from '@deedgate/domain';
import { isSettledOrAwaitsPerson, Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { Undoer, whyNotUndoable } from './undoer';

const viewOf = (runId: string, agent: string, run: RunState): Run => ({
  run_id: runId,
  agent,
  actions: run.steps.map(({ action }) => action),
  tainted: run.tainted,
  stopped: run.stopped,
  ...run.report,
});

const lastFirst = (a: ActionState, b: ActionState) =>
  Date.parse(b.effect?.executed_at ?? '') - Date.parse(a.effect?.executed_at ?? '');

/** What callers can do to a run as a whole. */
@Injectable()
export class RunDesk {
  constructor(
    private readonly runtime: Runtime,
    private readonly undoer: Undoer,
  ) {}

  async update(agent: Agent, runId: string, report: RunUpdate): Promise<Run> {
    const { runs, names } = this.runtime;
    const run = await runs.update(names.run(agent.id, runId), actorOf(agent), ({ updateBytes = 0 }) => {
      // Every step reads the run's whole stream, so it must not grow without end.
      if (updateBytes > LIMITS.runUpdateBytes)
        throw new Problem(
          413,
          'too_large',
          `This run's updates already take over ${LIMITS.runUpdateBytes} bytes. Start a new run.`,
        );
      return [{ type: 'run.updated', data: { agent: agent.id }, secret: report }];
    });
    return viewOf(runId, agent.id, run);
  }

  /** Policy and execution both read the run, so whatever this misses is still stopped. */
  async cancel(principal: Agent | Person, runId: string, agentName?: string): Promise<Run> {
    const { runs, actions, names } = this.runtime;
    const actor = actorOf(principal);
    // An agent may cancel a run whose first step is still on its way.
    const agent = principal.kind === 'agent' ? principal.id : (await this.find(principal, runId, agentName)).agent;
    const run = await runs.update(names.run(agent, runId), actor, ({ stopped }) =>
      stopped === 'cancelled' ? [] : [{ type: 'run.stopped', data: { reason: 'cancelled' } }],
    );
    await Promise.all(run.steps.map(({ action }) => actions.cancel(action, actor, 'run')));
    return viewOf(runId, agent, run);
  }

  /** Undoes a run's effects, last first, and stops at one that fails, is `unknown`, or is not done in time. */
  async undo(
    principal: Agent | Person,
    runId: string,
    agentName: string | undefined,
    waitSeconds: number,
  ): Promise<RunUndo> {
    const { actions, watcher, now } = this.runtime;
    const deadline = now() + waitSeconds * 1000;
    const { run } = await this.find(principal, runId, agentName);
    const steps = await actions.loadAll(run.steps.map(({ action }) => action).reverse());
    const unsettled = steps.find(({ status }) => status === 'unknown' || status === 'executing');
    const effects = steps.filter(({ effect }) => effect?.result === 'succeeded').sort(lastFirst);
    await Promise.all([...effects, ...(unsettled ? [unsettled] : [])].map(({ id }) => actions.loadFor(principal, id)));

    const report: RunUndo = { complete: false, undone: [], cannot_undo: [], remaining: [] };
    let stoppedAt = unsettled;
    for (const effect of effects) {
      const reason = whyNotUndoable(effect);
      if (effect.status === 'undone') report.undone.push(effect.id);
      else if (reason) report.cannot_undo.push({ action_id: effect.id, reason });
      else if (stoppedAt) report.remaining.push(effect.id);
      else {
        const { state } = await this.undoer.undo(principal, effect.id);
        const undo = await watcher.wait(state, (deadline - now()) / 1000, isSettledOrAwaitsPerson);
        if (undo.status !== 'succeeded') stoppedAt = undo;
        (stoppedAt ? report.remaining : report.undone).push(effect.id);
      }
    }
    return { ...report, complete: !stoppedAt, stopped_at: stoppedAt && (await actions.viewFor(principal, stoppedAt)) };
  }

  private find(principal: Agent | Person, runId: string, agentName: string | undefined) {
    const { runs, config } = this.runtime;
    const named = principal.kind === 'agent' ? principal.id : agentName;
    return runs.find(runId, named === undefined ? [...config.agents.keys()] : [named]);
  }
}
