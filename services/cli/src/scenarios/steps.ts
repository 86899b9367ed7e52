import { type Action, durationMs } from '@deedgate/contracts';
import { type ActionState, awaitedRoles, fullViewOf } from '@deedgate/domain';
import { GateError, type ReviewerClient } from '@deedgate/sdk';
import { fits } from './fits';
import type { CallStep, Expectation, PersonStep, Scenario, Step } from './format';
import type { Stage } from './stage';

/** These denials come from a slip in a rule or a name, so a bare `expect: denied` must not pass on them. */
const SLIPS = ['unknown_tool', 'rule_error'];

/** What a step came to, in the words of `expect`, and the gate's own account of it. */
interface Seen {
  facts: Expectation;
  account: string;
}

export function seenOf(state: ActionState, duplicate = false): Seen {
  const { status, message, gate_level, summary, undo, result, why, rule_error } = fullViewOf(state, []);
  const facts = {
    status,
    ...state.assessment?.denial,
    why: why?.map(({ rule, code }) => rule ?? code) ?? [],
    roles: awaitedRoles(state) ?? [],
    gate_level: gate_level ?? undefined,
    duplicate,
    summary,
    undo: undo && { ...undo },
    result,
  };
  return { facts, account: rule_error ? `${message} (${rule_error})` : message };
}

function check(expected: Expectation = {}, { facts, account }: Seen): void {
  const got = new Map(Object.entries(facts));
  const unlike = Object.entries(expected)
    .filter(([key, value]) => !fits(value, got.get(key)))
    .map(([key, value]) => `expected ${key} ${JSON.stringify(value)}, got ${JSON.stringify(got.get(key)) ?? 'none'}`);
  if (facts.refused && !expected.refused) unlike.unshift(`the gate refused this step with "${facts.refused}"`);
  if (facts.code && SLIPS.includes(facts.code) && !expected.code)
    unlike.push(`it was denied with "${facts.code}", which passes only where "expect" names that code`);
  if (unlike.length > 0) throw new Error(`${unlike.join('; ')}. ${account}`);
}

function act(person: ReviewerClient, step: PersonStep, action: Action): Promise<Action> {
  // An action that was denied has no digest. The gate's refusal says more than the client's would.
  const shown = { id: action.id, digest: action.digest ?? 'none' };
  switch (step.do) {
    case 'approve':
      return person.approve(shown, { release: step.release });
    case 'edit':
      return person.edit(shown, step.with ?? {});
    case 'resolve':
      return person.resolve(action.id, { result: step.result ?? 'failed', comment: 'As the scenario says.' });
    case 'reject':
    case 'release':
      return person[step.do](shown);
    case 'undo':
    case 'cancel':
      return person[step.do](action.id);
  }
}

/** Plays the agent and the people of one scenario. A step that does not hold throws. */
export class Player {
  private readonly named = new Map<string, string>();
  private latest = '';

  constructor(
    private readonly stage: Stage,
    private readonly scenario: Scenario,
  ) {}

  async play(step: Step): Promise<void> {
    const { stage } = this;
    if ('call' in step) {
      for (let time = 0; time < step.times; time++) check(step.expect, await this.attempt(this.call(step), step.id));
    } else if ('by' in step) {
      const action = fullViewOf(await this.find(step.action), []);
      check(step.expect, await this.attempt(act(stage.reviewer(step.by), step, action)));
    } else if ('check' in step) check(step.expect, seenOf(await this.find(step.check)));
    else if ('tools' in step) stage.world.scripts.unshift(step.tools);
    else {
      stage.travel(durationMs(step.wait));
      await stage.rest();
    }
  }

  private call(step: CallStep): Promise<Action> {
    const { agent, user } = this.scenario;
    return this.stage.agent(step.agent ?? agent).submit({
      action_type: step.call,
      payload: step.with,
      user_id: step.user ?? user,
      run_id: step.run ?? 'scenario',
      boundary: step.boundary,
      reason: step.reason,
      evidence_refs: step.evidence?.map((ref) => this.named.get(ref) ?? ref) ?? ['scenario'],
      idempotency_key: step.key,
      dry_run: step.dry_run,
    });
  }

  private find(name: string | undefined): Promise<ActionState> {
    const id = name === undefined ? this.latest : this.named.get(name);
    if (!id) throw new Error('that call was refused, so it made no action.');
    return this.stage.atRest(id);
  }

  private async attempt(request: Promise<Action>, name?: string): Promise<Seen> {
    try {
      const { id, duplicate } = await request;
      this.latest = id;
      if (name) this.named.set(name, id);
      return seenOf(await this.stage.atRest(id), duplicate);
    } catch (error) {
      if (!(error instanceof GateError) || error.status < 400 || error.status >= 500) throw error;
      return { facts: { refused: error.code }, account: error.message };
    }
  }
}
