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
import { type Ahead, KeyedQueue, LATER } from '@deedgate/ledger';
import { type Hearing, judge, type Verdict } from '@deedgate/rules';
import { Runtime, Sweep } from '@deedgate/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { approvalAtOnce, standingApprovalsFor, standingVote } from './approvals';
import { ACTOR, gatherCircumstances, type Sources } from './circumstances';
import { Reservations } from './reservations';

/** More actions than this cannot join the queue unseen by an index that is a moment behind. */
const INDEX_SLACK = 2000;

const capOf = ({ rulebook }: ControlState) => rulebook?.policy.max_waiting ?? 0;

const needsAssessment = (state: ActionState, { version }: ControlState) =>
  nextStep(state)?.step === 'assess' || (awaitsPerson(state.status) && state.assessment?.policy_version !== version);

/** What an assessment reads and writes beyond its own action. */
interface Means extends Sources {
  reservations: Pick<Reservations, 'reserve'>;
}

/** Totals are kept from the log, so they can take no part in a draft. */
const RESERVE_LATER = { reserve: () => Promise.reject(LATER) };

@Injectable()
export class Assessor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly index;
  private readonly sweep;
  private readonly holders;
  private readonly means: Means;
  private readonly nearCap = new KeyedQueue();

  constructor(
    private readonly runtime: Runtime,
    reservations: Reservations,
  ) {
    this.index = runtime.useOpenActions();
    this.holders = directoryOf(runtime.config).roles;
    this.means = { actions: runtime.actions, runs: runtime.runs, names: runtime.names, reservations };
    runtime.actions.stepsAhead.set('assess', (state, ahead) => this.assessAhead(state, ahead));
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

    const { agent } = seen.request;
    const update = async (tooManyWaiting: boolean) => {
      const after = await actions.update(id, ACTOR, async (state) => {
        // Rules that are read after the action are never older than those it was last assessed under.
        const current = state.revision === seen.revision ? rules : await control.current();
        return needsAssessment(state, current) ? this.assess(this.means, state, current, tooManyWaiting) : [];
      });
      this.alertIfStranded(after);
    };

    if (!this.mayBeOneTooMany(seen, rules)) return update(false);
    await this.nearCap.run(agent, async () => {
      await this.index.caughtUp();
      await update(this.index.waitingOf(agent) >= capOf(rules));
    });
  }

  private async assessAhead(state: ActionState, ahead: Ahead): Promise<void> {
    const control = await this.runtime.control.current();
    if (this.mayBeOneTooMany(state, control)) return;
    const means = { ...this.means, runs: ahead.runs, reservations: RESERVE_LATER };
    const { state: after, landed } = await ahead.add(ACTOR, await this.assess(means, state, control, false));
    // If the append fails, the message for the request wakes `advance`, which reports what goes wrong.
    landed.then(
      (isStored) => isStored && this.alertIfStranded(after),
      () => undefined,
    );
  }

  /** Only a newcomer to the queue can be. Near the cap, an agent's newcomers are counted one by one. */
  private mayBeOneTooMany({ request, assessment, round }: ActionState, control: ControlState): boolean {
    const newcomer = request.kind === 'effect' && !request.undoes && !assessment && round === 1;
    return newcomer && this.index.waitingOf(request.agent) + INDEX_SLACK >= capOf(control);
  }

  private alertIfStranded(state: ActionState): void {
    if (state.status !== 'awaiting_review') return;
    for (const role of awaitedRoles(state) ?? []) {
      if (this.holders.has(role)) continue;
      this.runtime.log.error(
        { action: state.id, tool: state.request.tool, role, alert: true },
        'An action waits for a role that nobody holds. Give somebody the role, or give the tool another review.role',
      );
    }
  }

  private async assess(
    means: Means,
    state: ActionState,
    control: ControlState,
    tooManyWaiting: boolean,
  ): Promise<ActionFact[]> {
    const { content } = state;
    if (!content) return [{ type: 'action.cancelled', data: { cause: 'erasure' } }];
    const { rulebook, version } = control;
    const circumstances = await gatherCircumstances(means, state, content, rulebook);
    if (tooManyWaiting) circumstances.too_many_waiting = true;
    const now = this.runtime.now();
    const verdict = await this.judgeWithinLimits(means, { state, content, rulebook, version, circumstances, now });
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
    return withEffectRequest(state, [
      assessed,
      ...(await this.approve(means, foresee(state, [assessed]), control, now)),
    ]);
  }

  /** Reserves before deciding. A reservation lapses with its action, so a denial has nothing to give back. */
  private async judgeWithinLimits({ reservations }: Means, hearing: Hearing): Promise<Verdict> {
    const verdict = judge(hearing);
    if (verdict.kind === 'observe' || verdict.claims.length === 0) return verdict;
    for (const claim of verdict.claims) {
      if (await reservations.reserve(hearing.state, claim)) continue;
      return judge({ ...hearing, circumstances: { ...hearing.circumstances, full_limit: claim.limit } });
    }
    if (!hearing.state.request.dry_run) verdict.assessment.reservations = verdict.claims.map(({ limit }) => limit);
    return verdict;
  }

  private async approve(
    { reservations }: Means,
    state: ActionState,
    control: ControlState,
    now: number,
  ): Promise<ActionFact[]> {
    for (const standing of standingApprovalsFor(state, control, now)) {
      const windowMs = Date.parse(standing.expires_at) - now;
      const claim = { limit: standing.id, holder: 'standing', amount: 1, max: standing.max, windowMs };
      if (await reservations.reserve(state, claim)) return [standingVote(state, standing, now)];
    }
    return approvalAtOnce(state, now);
  }
}
