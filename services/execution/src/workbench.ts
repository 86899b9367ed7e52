import { type ActionFact, LIMITS, type Look, type Observation, type Rulebook } from '@deedgate/contracts';
import { type ActionState, storedBytes } from '@deedgate/domain';
import { observationOf, scopeFor } from '@deedgate/rules';
import type { Runtime } from '@deedgate/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import { isTruncated, type Outcome } from './connectors';
import { interpret, reportOf, wasAnswered } from './outcomes';
import type { Tools } from './tools';

export const ACTOR = 'execution';

const READ_TRIES = 3;
const READ_PAUSE_MS = 200;
const LONGEST_READ_PAUSE_MS = 2000;

/** What every step of execution works with. */
export class Workbench {
  constructor(
    readonly runtime: Runtime,
    readonly tools: Tools,
  ) {}

  /** Appends facts that were decided on `seen`, unless the action has moved on. Gives the action as it now stands. */
  async commit(seen: ActionState, facts: ActionFact[]): Promise<{ state: ActionState; written: boolean }> {
    let written = false;
    const state = await this.runtime.actions.update(seen.id, ACTOR, (current) => {
      written = current.revision === seen.revision;
      return written ? facts : [];
    });
    return { state, written };
  }

  /** A read changes nothing, so one that got no answer is simply tried again. A timeout has used up the time for that. */
  async read(rulebook: Rulebook | undefined, name: string, state: ActionState, args: Look['args']): Promise<Outcome> {
    const bound = this.tools.bind(rulebook, name);
    const started = this.runtime.now();
    for (let tries = 1; ; tries++) {
      const outcome = await this.tools.read(rulebook, name, state, args);
      if (!bound || outcome.kind === 'refused') return outcome;
      if (wasAnswered(outcome)) return interpret(outcome, bound.tool, state, this.runtime.now(), args);
      const pause = (outcome.kind === 'not_sent' && outcome.retryAfterMs) || READ_PAUSE_MS * tries;
      if (tries === READ_TRIES || pause > LONGEST_READ_PAUSE_MS || this.runtime.now() - started >= bound.timeoutMs)
        return outcome;
      await sleep(pause);
    }
  }

  async observe(
    rulebook: Rulebook | undefined,
    look: Look,
    state: ActionState,
  ): Promise<{ observation?: Observation; error?: string }> {
    const outcome = await this.read(rulebook, look.tool, state, look.args);
    const { result = null, error = 'missing_when could not be evaluated' } = reportOf(outcome);
    const answered = wasAnswered(outcome) || outcome.kind === 'refused';
    const observation = answered
      ? observationOf(look, result, outcome.kind !== 'done', scopeFor(state, this.runtime.now()))
      : undefined;
    if (!observation) return { error };
    // A change past the cut would go unseen, and a rollback would write back only the start.
    const isWhole = !isTruncated(observation.before) && storedBytes(observation.watched) <= LIMITS.resultBytes;
    return isWhole ? { observation } : { error: 'Its state is too large to keep, or did not arrive whole as text.' };
  }

  /** How an effect has left its resource, which a rollback checks before it overwrites anything. */
  async watchedAfter(rulebook: Rulebook | undefined, state: ActionState) {
    const look = state.assessed?.look;
    return look && (await this.observe(rulebook, look, state)).observation?.watched;
  }
}
