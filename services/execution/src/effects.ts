import { type ActionFact, type Rulebook, timestamp } from '@deedgate/contracts';
import {
  type ActionState,
  canExecute,
  type ControlState,
  effectFact,
  type RefusalCode,
  sameJson,
  termsOf,
} from '@deedgate/domain';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from './connectors';
import {
  afterAttempt,
  afterBlindLook,
  CLAIM_MARGIN_MS,
  interpret,
  keyLivesAt,
  type Recourse,
  stopSending,
  WITHHELD,
} from './outcomes';
import { type BoundTool, effectCallOf } from './tools';
import { takeTurn } from './turns';
import { ACTOR, type Workbench } from './workbench';

/** Time for the second look, before another action may evict this one from its turn. */
const TURN_MS = 30_000;
const RECORD_RETRY_MS = 500;

export const recourseOf = (bound: BoundTool | undefined): Recourse => ({
  maxAttempts: bound?.maxAttempts ?? 0,
  budgetMs: bound?.budgetMs ?? 0,
  keyLifetimeMs: bound?.connector.keyLifetimeMs ?? 0,
  timeoutMs: bound?.timeoutMs ?? 0,
  canVerify: bound?.tool.verify !== undefined,
});

function hold(state: ActionState, data: { by: string; until?: string }): ActionFact[] {
  return state.held?.by === data.by && state.held.until === data.until ? [] : [{ type: 'effect.held', data }];
}

function afterRefusal(state: ActionState, code: RefusalCode, runCancelled: boolean): ActionFact[] {
  switch (code) {
    case 'halted':
      return hold(state, { by: 'halt', until: termsOf(state)?.expires_at });
    case 'expired':
      return [{ type: 'action.expired', data: {} }];
    case 'stale_rulebook':
    case 'standing_approval_ended':
      return [{ type: 'assessment.requested', data: { reason: code } }];
    default:
      return [
        {
          type: 'action.cancelled',
          data: { cause: code === 'erased' ? 'erasure' : runCancelled ? 'run' : 'refused', code },
        },
      ];
  }
}

/** What to record of an approved effect. If that is the claim, `perform` follows once it is durable, and only then. */
interface Plan {
  facts: ActionFact[];
  perform?: (claimed: ActionState) => Promise<ActionState>;
}

/** Performs effects: `canExecute`, the resource's turn and a second look, the claim, the call, the record. */
export class Effects {
  constructor(private readonly bench: Workbench) {}

  async execute(state: ActionState, onRecorded?: () => void): Promise<ActionState> {
    const { facts, perform } = await this.plan(state);
    const claim = await this.bench.commit(state, facts);
    onRecorded?.();
    if (!claim.written) return claim.state;
    return perform ? perform(claim.state) : claim.state;
  }

  async plan(state: ActionState): Promise<Plan> {
    const { runtime, tools } = this.bench;
    let control = await runtime.control.current();
    const bound = tools.bind(control.rulebook, state.request.tool);
    let instead = await this.refusal(state, control, bound);
    if (!instead && state.assessed?.look) {
      instead = await this.secondLook(state, control.rulebook, bound);
      // The look took time, in which the rules may have changed or the approval expired.
      instead ??= await this.refusal(state, (control = await runtime.control.current()), bound);
    }
    if (instead || !bound) {
      const error = `No connector is configured for ${state.request.tool}.`;
      return { facts: instead ?? [effectFact(state, 'failed', runtime.now(), { error })] };
    }

    const number = (state.attempt?.number ?? 0) + 1;
    const sendBy = runtime.now() + CLAIM_MARGIN_MS;
    const data = { attempt: number, deadline: timestamp(sendBy + bound.timeoutMs) };
    return {
      facts: [{ type: 'effect.started', data }],
      perform: async (claimed) =>
        this.record(claimed, number, await this.send(state, control, bound, sendBy), bound, control.rulebook),
    };
  }

  /** What to record instead of sending, if the effect may not be sent. */
  private async refusal(
    state: ActionState,
    control: ControlState,
    bound: BoundTool | undefined,
  ): Promise<ActionFact[] | undefined> {
    const { runs, now, log } = this.bench.runtime;
    const runCancelled =
      state.request.run !== undefined && (await runs.load(state.request.run))?.stopped === 'cancelled';
    const decision = canExecute(state, { control, runCancelled, now: now() });
    if (state.uncertain)
      return decision.ok && keyLivesAt(state, now(), recourseOf(bound)) ? undefined : this.giveUp(state, bound);
    if (decision.ok) return undefined;
    log.debug({ action: state.id, code: decision.code }, 'An effect was not sent');
    return afterRefusal(state, decision.code, runCancelled);
  }

  /** An effect that may already have happened cannot be held, cancelled or assessed again: only found out. */
  private giveUp(state: ActionState, bound: BoundTool | undefined): ActionFact[] {
    return stopSending(state, recourseOf(bound).canVerify, this.bench.runtime.now(), state.report);
  }

  private async secondLook(
    state: ActionState,
    rulebook: Rulebook | undefined,
    bound: BoundTool | undefined,
  ): Promise<ActionFact[] | undefined> {
    const look = state.assessed?.look;
    const resource = state.assessment?.resource;
    if (!look) return undefined;
    const behind = resource && (await takeTurn(this.bench, state, resource, TURN_MS));
    if (behind) return state.uncertain ? this.giveUp(state, bound) : hold(state, behind);

    const { observation, error } = await this.bench.observe(rulebook, look, state);
    if (observation && sameJson(observation.watched, state.observed?.observation?.watched)) return undefined;
    if (state.uncertain) return this.giveUp(state, bound);
    if (observation) return [{ type: 'resource.changed', data: {}, secret: { observation } }];
    return afterBlindLook(
      state,
      `The resource could not be read before the effect: ${error}`,
      recourseOf(bound),
      this.bench.runtime.now(),
    );
  }

  /**
   * The claim is ours, but a halt, a revocation or new rules may have landed before it did. So control and the deadline
   * are checked once more, with nothing awaited between that and the call.
   */
  private async send(state: ActionState, checked: ControlState, bound: BoundTool, sendBy: number): Promise<Outcome> {
    const { now } = this.bench.runtime;
    const control = await this.bench.runtime.control.current().catch(() => undefined);
    if (!control || now() > sendBy) return WITHHELD;
    if (control !== checked && !canExecute(state, { control, runCancelled: false, now: now() }).ok) return WITHHELD;
    const outcome = await bound.connector.call(effectCallOf(bound, state), bound.timeoutMs);
    return interpret(outcome, bound.tool, state, now());
  }

  /** Only this process knows the outcome, so it keeps trying to record it for as long as it lives. */
  private async record(
    claimed: ActionState,
    attempt: number,
    outcome: Outcome,
    bound: BoundTool,
    rulebook: Rulebook | undefined,
  ): Promise<ActionState> {
    const { actions, runs, now, log, stopping } = this.bench.runtime;
    const after = outcome.kind === 'done' ? await this.bench.watchedAfter(rulebook, claimed) : undefined;
    for (;;) {
      try {
        if (bound.tool.untrusted) await runs.taint(claimed, ACTOR);
        return await actions.update(claimed.id, ACTOR, (state) => {
          if (outcome.kind === 'done' && state.effect?.result === 'failed') {
            log.error(
              { action: state.id, alert: true },
              'An effect that was settled as failed has succeeded after all',
            );
          }
          return afterAttempt(state, attempt, outcome, recourseOf(bound), now(), after);
        });
      } catch (err) {
        if (stopping.aborted) throw err;
        log.error({ err, action: claimed.id }, 'The outcome of an effect could not be recorded yet');
        await sleep(RECORD_RETRY_MS);
      }
    }
  }
}
