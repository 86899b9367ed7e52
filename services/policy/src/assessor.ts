import { directoryOf } from '@deedgate/config';
import { type ActionFact, awaitsPerson } from '@deedgate/contracts';
import {
  type ActionState,
  awaitedRoles,
  type ControlState,
  foresee,
  nextStep,
  withEffectRequest,
} from '@deedgate/domain';
import { KeyedQueue } from '@deedgate/ledger';
import { type Hearing, judge, type Verdict } from '@deedgate/rules';
import { Runtime, Sweep } from '@deedgate/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { approvalAtOnce, standingApprovalsFor, standingVote } from './approvals';
import { ACTOR, gatherCircumstances } from './circumstances';
import { Reservations } from './reservations';

/** More actions than this cannot join the queue unseen by an index that is a moment behind. */
const INDEX_SLACK = 2000;

const needsAssessment = (state: ActionState, { version }: ControlState) =>
  nextStep(state)?.step === 'assess' || (awaitsPerson(state.status) && state.assessment?.policy_version !== version);

@Injectable()
export class Assessor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly index;
  private readonly sweep;
  private readonly holders;
  private readonly nearCap = new KeyedQueue();

  constructor(
    private readonly runtime: Runtime,
    private readonly reservations: Reservations,
  ) {
    this.index = runtime.useOpenActions();
    this.holders = directoryOf(runtime.config).roles;
    this.sweep = new Sweep(
      runtime,
      'policy',
      (id) => this.advance(id),
      (limit) => this.index.takeStale(limit),
    );
  }

  onApplicationBootstrap(): void {
    this.sweep.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.sweep.stopped();
  }

  async advance(id: string): Promise<void> {
    const { actions, control } = this.runtime;
    const seen = await actions.load(id);
    const rules = await control.current();
    if (!seen || !needsAssessment(seen, rules)) return;

    const { agent, kind, undoes } = seen.request;
    const cap = rules.rulebook?.policy.max_waiting ?? 0;
    const update = async (tooManyWaiting: boolean) => {
      const after = await actions.update(id, ACTOR, async (state) => {
        // Rules that are read after the action are never older than those it was last assessed under.
        const current = state.revision === seen.revision ? rules : await control.current();
        return needsAssessment(state, current) ? this.assess(state, current, tooManyWaiting) : [];
      });
      if (after.status === 'awaiting_review') this.alertIfStranded(after);
    };

    // Only a newcomer to the queue can be one too many. Near the cap, an agent's newcomers are counted one by one.
    const newcomer = kind === 'effect' && !undoes && !seen.assessment && seen.round === 1;
    if (!newcomer || this.index.waitingOf(agent) + INDEX_SLACK < cap) return update(false);
    await this.nearCap.run(agent, async () => {
      await this.index.caughtUp();
      await update(this.index.waitingOf(agent) >= cap);
    });
  }

  private alertIfStranded(state: ActionState): void {
    for (const role of awaitedRoles(state) ?? []) {
      if (this.holders.has(role)) continue;
      this.runtime.log.error(
        { action: state.id, tool: state.request.tool, role, alert: true },
        'An action waits for a role that nobody holds. Give somebody the role, or give the tool another review.role',
      );
    }
  }

  private async assess(state: ActionState, control: ControlState, tooManyWaiting: boolean): Promise<ActionFact[]> {
    const { content } = state;
    if (!content) return [{ type: 'action.cancelled', data: { cause: 'erasure' } }];
    const { rulebook, version } = control;
    const circumstances = await gatherCircumstances(this.runtime, state, content, rulebook);
    if (tooManyWaiting) circumstances.too_many_waiting = true;
    const now = this.runtime.now();
    const verdict = await this.judgeWithinLimits({ state, content, rulebook, version, circumstances, now });
    if (verdict.kind === 'observe') {
      return [{ type: 'observation.requested', data: { policy_version: version }, secret: { look: verdict.look } }];
    }

    const { assessment } = verdict;
    const { resource } = verdict.content;
    if (resource !== undefined) assessment.resource = this.runtime.names.resource(resource);
    const hasContent = Object.values(verdict.content).some((value) => value !== undefined);
    const assessed: ActionFact = {
      type: 'action.assessed',
      data: assessment,
      secret: hasContent ? verdict.content : undefined,
    };
    if (!assessment.terms || state.request.dry_run) return [assessed];
    return withEffectRequest(state, [assessed, ...(await this.approve(foresee(state, [assessed]), control, now))]);
  }

  /** Reserves before deciding. A reservation lapses with its action, so a denial has nothing to give back. */
  private async judgeWithinLimits(hearing: Hearing): Promise<Verdict> {
    const verdict = judge(hearing);
    if (verdict.kind === 'observe' || verdict.claims.length === 0) return verdict;
    for (const claim of verdict.claims) {
      if (await this.reservations.reserve(hearing.state, claim)) continue;
      return judge({ ...hearing, circumstances: { ...hearing.circumstances, full_limit: claim.limit } });
    }
    if (!hearing.state.request.dry_run) verdict.assessment.reservations = verdict.claims.map(({ limit }) => limit);
    return verdict;
  }

  private async approve(state: ActionState, control: ControlState, now: number): Promise<ActionFact[]> {
    for (const standing of standingApprovalsFor(state, control, now)) {
      const windowMs = Date.parse(standing.expires_at) - now;
      const claim = { limit: standing.id, holder: 'standing', amount: 1, max: standing.max, windowMs };
      if (await this.reservations.reserve(state, claim)) return [standingVote(state, standing, now)];
    }
    return approvalAtOnce(state, now);
  }
}
