import { awaitsPerson, parseResultJson, type Status } from '@deedgate/contracts';
import { type ActionState, awaitedRoles, termsOf } from '@deedgate/domain';
import { GateError } from '@deedgate/sdk';
import { randomUUID } from 'node:crypto';
import type { Reply, Scenario, Script, TracedCall } from './format';
import type { Stage } from './stage';
import { seenOf } from './steps';

const WENT_AHEAD: Status[] = ['approved', 'executing', 'succeeded', 'failed', 'unknown', 'undone'];

function decisionOf({
  status,
  review_ms,
  denial,
}: Pick<TracedCall, 'status' | 'review_ms'> & { denial?: { question: string; code: string } }): string {
  if (denial) return `denied (${denial.question}: ${denial.code})`;
  const waited = review_ms !== undefined || awaitsPerson(status) || status === 'rejected' || status === 'expired';
  return waited ? 'sent to a person' : 'allowed';
}

/** A trace keeps the start of each result. Where that is not whole JSON, only its text can be given back. */
function replyIn({ status, arguments: args, result_summary: summary }: TracedCall): Reply {
  if (status === 'unknown') return { with: args, lost: true };
  return status === 'failed' ? { with: args, error: summary } : { with: args, result: parseResultJson(summary) };
}

/** Sends a saved run's calls again, in order, and throws where the gate now decides otherwise. */
export class Regression {
  /** The replies that the trace has shown so far, latest first. The scenario's own come before them. */
  private readonly replies = new Map<string, Reply[]>();
  private readonly slot: number;

  constructor(
    private readonly stage: Stage,
    private readonly scenario: Scenario,
  ) {
    this.slot = stage.world.scripts.length;
  }

  async play(call: TracedCall): Promise<void> {
    if (!call.denial) this.replies.set(call.tool, [replyIn(call), ...(this.replies.get(call.tool) ?? [])]);
    const script: Script = Object.fromEntries(this.replies);
    this.stage.world.scripts[this.slot] = script;

    // Each call of a trace was an action of its own. If it repeats an earlier one, it had a key.
    let action = await this.submit(call);
    if (action.duplicate) action = await this.submit(call, randomUUID());
    const state = await this.stage.atRest(action.id);
    const [was, now] = [call, { status: state.status, denial: state.assessment?.denial }].map(decisionOf);
    if (was !== now) throw new Error(`${call.tool} was ${was}, and is now ${now}. ${seenOf(state).account}`);

    if (WENT_AHEAD.includes(call.status)) await this.approve(state);
    else if (awaitsPerson(state.status) && !awaitsPerson(call.status))
      await this.stage.agent(this.scenario.agent).cancel(state.id);
  }

  private submit({ tool, arguments: payload, status, denial }: TracedCall, key?: string) {
    return this.stage.agent(this.scenario.agent).submit({
      action_type: tool,
      payload,
      user_id: this.scenario.user,
      run_id: 'scenario',
      reason: denial?.code === 'reason_required' ? undefined : 'As in the trace.',
      evidence_refs: denial?.code === 'evidence_required' ? [] : ['trace'],
      idempotency_key: key,
      dry_run: status === 'previewed',
    });
  }

  /** Has the holders of the awaited roles approve, and release, until the action goes ahead. */
  private async approve(waiting: ActionState): Promise<void> {
    const { stage } = this;
    let state = waiting;
    for (const [name, { roles }] of [...stage.config.reviewer_services, ...stage.config.people]) {
      const seen = { id: state.id, digest: termsOf(state)?.digest ?? null };
      for (const status of ['awaiting_review', 'awaiting_release']) {
        if (state.status !== status || !awaitedRoles(state)?.some((role) => roles.includes(role))) continue;
        const reviewer = stage.reviewer(name);
        await (status === 'awaiting_review' ? reviewer.approve(seen) : reviewer.release(seen)).catch(unlessBarred);
        state = await stage.atRest(state.id);
      }
    }
    if (awaitsPerson(state.status)) throw new Error(`${state.request.tool} was approved, and now nobody can do that.`);
  }
}

/** Holding the role is not always enough: the user acted for, say, may not approve. */
function unlessBarred(error: unknown): void {
  if (!(error instanceof GateError) || ![403, 409].includes(error.status)) throw error;
}
