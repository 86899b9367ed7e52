import {
  actorOf,
  type Failure,
  FailureKind,
  invalidFields,
  LabelFact,
  type LabelRequest,
  LIMITS,
  type Principal,
  type RunListQuery,
  type RunSummary,
  type RunTrace,
  timestamp,
} from '@deedgate/contracts';
import { NEW_RUN } from '@deedgate/domain';
import { StreamKind } from '@deedgate/ledger';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { failureIn } from '../trail/failures';
import { type RunRow, searchRuns } from '../trail/run-table';
import { Trail } from '../trail/trail';
import { newestFirst } from './paging';
import { periodOf } from './period';
import { toolCallOf } from './tool-call';

const LABELS = new StreamKind<Failure[], LabelFact>({
  facts: LabelFact,
  evolve(labels = [], { data: { kind, action, removed }, secret, actor }) {
    const others = labels.filter((label) => label.kind !== kind || label.action_id !== action);
    return removed ? others : [...others, { kind, action_id: action, detail: secret?.note ?? '', labelled_by: actor }];
  },
});
const labelStream = (run: string) => `label-${run}`;

interface RunName {
  runId: string;
  agent?: string;
}

/** Runs: their list, their traces, and the labels that people put on them. */
@Injectable()
export class Traces {
  constructor(
    private readonly runtime: Runtime,
    private readonly trail: Trail,
  ) {}

  list(query: RunListQuery): Promise<{ items: RunSummary[]; next: string | null }> {
    const { user, agent, failure } = query;
    const search = {
      agent,
      failure,
      subject: user === undefined ? undefined : this.runtime.names.subject(user),
      ...periodOf(query),
    };
    return newestFirst(
      query,
      (before, limit) => this.trail.read((db) => searchRuns(db, { ...search, before }, limit)),
      (row) => this.summaryOf(row),
    );
  }

  async trace(principal: Principal, name: RunName): Promise<RunTrace> {
    const { actions, ledger } = this.runtime;
    const { agent, name: run, run: state } = await this.find(principal, name);
    const { report, stopped, tainted } = state;
    const trace: RunTrace = {
      run_id: name.runId,
      user_id: '',
      agent,
      model: report.model ?? null,
      input: report.input ?? null,
      tool_calls: [],
      final_answer: report.final_answer ?? null,
      cost: report.cost ?? null,
      stop_reason: stopped ?? report.stop_reason ?? null,
      tainted,
      failures: [],
    };
    let room = LIMITS.pageCharacters;
    for (const id of await this.actionsOf(run)) {
      const events = await actions.history(id);
      const step = toolCallOf(events);
      if (!step) continue;
      trace.user_id ||= step.action.user_id;
      const size = JSON.stringify(step.call.arguments).length;
      trace.tool_calls.push(size <= room ? step.call : { ...step.call, arguments: {}, omitted: true });
      if (size <= room) room -= size;
      const failures = new Map(
        events.flatMap((event) => failureIn(event) ?? []).map((failure) => [failure.kind, failure]),
      );
      for (const failure of failures.values()) trace.failures.push({ ...failure, action_id: id });
    }
    const stop = stopped && failureIn({ type: 'run.stopped', data: { reason: stopped } });
    if (stop) trace.failures.push(stop);
    // What auditors think of a run is not for its agent.
    if (principal.kind !== 'agent') trace.failures.push(...((await ledger.load(LABELS, labelStream(run))) ?? []));
    return trace;
  }

  async label(
    principal: Principal,
    name: RunName,
    { kind, action_id: action, note, remove }: LabelRequest,
  ): Promise<RunTrace> {
    const { name: run } = await this.find(principal, name);
    if (action !== undefined && !(await this.actionsOf(run)).includes(action)) {
      throw invalidFields([{ field: 'action_id', message: 'is not an action of this run' }]);
    }
    // The note is sealed under the run's key, and so is erased with the run's users.
    const label: LabelFact = {
      type: 'run.labelled',
      data: { run, kind, action, removed: remove },
      secret: note ? { note } : undefined,
    };
    await this.runtime.ledger.update(LABELS, labelStream(run), { actor: actorOf(principal), subject: run }, () => [
      label,
    ]);
    return this.trace(principal, name);
  }

  /** One agent cannot tell whether another's run exists. */
  private async find(principal: Principal, { runId, agent }: RunName) {
    const { runs, config } = this.runtime;
    const only = principal.kind === 'agent' ? principal.id : agent;
    if (only !== undefined) return runs.find(runId, [only]);
    // The log also knows agents that have left the configuration.
    return runs.find(runId, [...new Set([...config.agents.keys(), ...(await this.trail.agents())])]);
  }

  private async actionsOf(run: string): Promise<string[]> {
    const ids: string[] = [];
    for await (const rows of this.trail.pages({ run }))
      ids.push(...rows.filter((row) => !row.undoes).map((row) => row.id));
    return ids.reverse();
  }

  private async summaryOf({
    run,
    agent,
    first_action,
    steps,
    started_at,
    updated_at,
    failures,
  }: RunRow): Promise<RunSummary> {
    const first = first_action === null ? undefined : await this.runtime.actions.load(first_action);
    const { report, stopped, tainted } = (await this.runtime.runs.load(run)) ?? NEW_RUN;
    return {
      run_id: first?.content?.run_id ?? null,
      user_id: first?.content?.user_id ?? '',
      agent,
      started_at: timestamp(started_at),
      updated_at: timestamp(updated_at),
      steps,
      stop_reason: stopped ?? report.stop_reason ?? null,
      tainted,
      failures: FailureKind.options.filter((kind) => failures?.split(',').includes(kind)),
    };
  }
}
