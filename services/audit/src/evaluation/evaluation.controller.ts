import { Call, type CallOf, Serves } from '@deedgate/auth';
import { problemsOf } from '@deedgate/config';
import {
  actionIdOf,
  evaluationRoutes as routes,
  type Finding,
  invalidFields,
  type LogEvent,
  type Replay,
  type Rulebook,
  type Tally,
} from '@deedgate/contracts';
import { decode, fewAtATime, runStream } from '@deedgate/ledger';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { logUpTo } from '../answers/events';
import { Traces } from '../answers/traces';
import { download, jsonLines } from '../download';
import { Backtest } from './backtest';
import { storyOf } from './decisions';
import { replay } from './replay';
import { openScratch } from './scratch';

const TYPES_HEARD = new Set(['run.stepped', 'limit.reserved', 'action.assessed']);

/** Actions that raced for a limit are heard in the order in which they reserved, which came before their decisions. */
function actionDecidedAt(event: LogEvent): string | undefined {
  if (event.type === 'limit.reserved') return event.data.action;
  return event.type === 'action.assessed' ? actionIdOf(event.stream) : undefined;
}

/** Decisions made again. Nothing here writes to the log. */
@Controller()
export class EvaluationController {
  constructor(
    private readonly runtime: Runtime,
    private readonly traces: Traces,
  ) {}

  @Serves(routes.replayRun)
  async replay(@Call() { principal, id, query }: CallOf<typeof routes.replayRun>): Promise<Replay> {
    const { actions, control } = this.runtime;
    const { agent, tool_calls } = await this.traces.trace(principal, { runId: id, agent: query.agent });
    let rulebooks = await control.rulebooks();
    const decisions = [];
    for await (const history of fewAtATime(tool_calls, (call) => actions.history(call.action_id))) {
      for (const decision of storyOf(history)?.decisions ?? []) {
        // A run that is still going may have been judged under rules that came in meanwhile.
        if (!rulebooks.has(decision.assessment.policy_version)) rulebooks = await control.rulebooks();
        decisions.push(replay(decision, rulebooks));
      }
    }
    return { run_id: id, agent, decisions };
  }

  @Serves(routes.backtest)
  backtest(@Call() { body, query, reply }: CallOf<typeof routes.backtest>) {
    // Before the reply has begun. Proposed rules may be for agents and roles that this gate does not have yet.
    const problems = problemsOf(body);
    if (problems.length > 0) throw invalidFields(problems.map((message) => ({ field: 'rulebook', message })));
    const since = query.since === undefined ? 0 : Date.parse(query.since);
    return download(reply, routes.backtest, 'backtest.jsonl', this.lines(body, since));
  }

  /** Each page of the log ends with a tally, so that the caller sees progress, and the work ends if the caller leaves. */
  private async *lines(rulebook: Rulebook, since: number): AsyncGenerator<string, void> {
    const { store, actions, names, stopping } = this.runtime;
    const changes = { newly_allowed: 0, newly_denied: 0, newly_needs_person: 0, other_reviewers: 0, cannot_tell: 0 };
    const tally: Tally = { type: 'tally', done: false, actions: 0, changes };
    const scratch = openScratch();
    try {
      const backtest = new Backtest(rulebook, scratch, (tool, payload) => names.step(tool, payload));
      for await (const entries of logUpTo(store, await store.head())) {
        stopping.throwIfAborted();
        const findings: Finding[] = [];
        for (const event of entries.filter(({ type }) => TYPES_HEARD.has(type)).map(decode)) {
          if (event.type === 'run.stepped') backtest.step(event.stream.slice(runStream('').length), event.data);
          const id = actionDecidedAt(event);
          const story = id === undefined || backtest.hasHeard(id) ? undefined : storyOf(await actions.history(id));
          if (!story?.decisions.length) continue;
          const finding = backtest.hear(story);
          if (Date.parse(story.last.requestedAt) < since) continue;
          tally.actions++;
          if (finding) findings.push(finding);
        }
        for (const { change } of findings) changes[change]++;
        yield jsonLines([...findings, tally]);
      }
      yield jsonLines([{ ...tally, done: true }]);
    } finally {
      scratch.close();
    }
  }
}
