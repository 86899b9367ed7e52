import {
  type Change,
  type Circumstances,
  durationMs,
  type Finding,
  type Gap,
  type JsonObject,
  type RequestContent,
  type RequestData,
  type Rulebook,
  type Ruling,
} from '@deedgate/contracts';
import {
  type ActionState,
  hasStep,
  kindOf,
  NEW_RUN,
  type RunStep,
  sameJson,
  SHARED_TAINT_MS,
  takeStep,
  toolIn,
} from '@deedgate/domain';
import { type Claim, type Hearing, holderOf, inMillionths, rulesFor } from '@deedgate/rules';
import { type Decision, rulingOf, type Story } from './decisions';
import type { Memory } from './memory';
import { type Assessed, rehear } from './rehear';

const NEVER = Number.MAX_SAFE_INTEGER;

const totalOf = ({ limit, holder }: Pick<Claim, 'limit' | 'holder'>) => JSON.stringify([limit, holder]);
const taintOf = ({ run, agent, subject }: RequestData) => run ?? `${agent} ${subject}`;

function changeOf(was: Ruling, would: Ruling | undefined): Change | undefined {
  if (!would) return 'cannot_tell';
  if (was.outcome !== would.outcome) return `newly_${would.outcome}`;
  return sameJson(was.requirements ?? null, would.requirements ?? null) ? undefined : 'other_reviewers';
}

/** The first decision of each round. Later ones in a round are about a newer rulebook; for a read, the last stands. */
function decisive({ decisions, last }: Story): Decision[] {
  if (last.request.kind === 'read') return decisions.slice(-1);
  return decisions.filter(({ assessment }, index) => assessment.round !== decisions[index - 1]?.assessment.round);
}

/**
 * Judges history under other rules, an action at a time in the order of the log. Agents and people are taken to do
 * what they did, and an effect that the new rules would let through is taken to succeed.
 */
export class Backtest {
  constructor(
    private readonly rulebook: Rulebook,
    private readonly memory: Memory,
    private readonly fingerprintOf: (tool: string, payload: JsonObject) => string,
  ) {}

  hasHeard(id: string): boolean {
    return this.memory.actions.get(id) !== undefined;
  }

  /** Counts a step against the proposed budget, once. Gives the reason if the run has no room for it. */
  step(name: string, step: RunStep): Circumstances['run_stopped'] {
    const run = this.memory.runs.get(name) ?? { ...NEW_RUN, steps: [] };
    const [fact] = takeStep(run, step, this.rulebook.runs);
    if (fact?.type === 'run.stepped') run.steps.push(step);
    if (fact?.type === 'run.stopped') run.stopped = fact.data.reason;
    if (fact) this.memory.runs.set(name, run);
    return hasStep(run, step.action) ? undefined : run.stopped;
  }

  /** Gives the first of the action's decisions that would differ, or that cannot be told. */
  hear(story: Story): Finding | undefined {
    const decisions = decisive(story);
    for (const decision of decisions) {
      const { state, assessment } = decision;
      const verdict = state.content ? this.judge(decision, state.content, story.last) : 'erased';
      const was = rulingOf(decision);
      const [would, gap] = typeof verdict === 'string' ? [undefined, verdict] : [rulingOf(verdict), undefined];
      const change = changeOf(was, would);
      if (!change && decision !== decisions.at(-1)) continue;

      this.remember(story, decision, verdict);
      const { agent, tool } = state.request;
      const about = { action_id: state.id, requested_at: state.requestedAt, run_id: state.content?.run_id };
      return change && { type: 'finding', change, ...about, agent, tool, round: assessment.round, was, would, gap };
    }
    return undefined;
  }

  private judge(decision: Decision, content: RequestContent, last: ActionState): Assessed | Gap {
    const { rulebook } = this;
    const { request } = decision.state;
    const now = Date.parse(decision.assessment.judged_at);
    const kind = request.undoes ? request.kind : kindOf(request.tool, toolIn(rulebook, request.tool));
    const state = { ...decision.state, request: { ...request, kind }, read: undefined };
    const circumstances = request.undoes ? {} : this.circumstances(decision, content, now);
    const hearing: Hearing = { state, content, rulebook, version: 'proposed', circumstances, now };
    const verdict = rehear(hearing, last);
    if (typeof verdict === 'string') return verdict;

    const totals = verdict.claims.map((claim) => {
      const { sure, unsure } = this.memory.totalAt(totalOf(claim), now);
      return { limit: claim.limit, unsure, room: inMillionths(claim.max) - inMillionths(claim.amount) - sure };
    });
    const full = totals.find(({ room }) => room < 0);
    if (full) return rehear({ ...hearing, circumstances: { ...circumstances, full_limit: full.limit } }, last);
    return totals.some(({ room, unsure }) => room < unsure) ? 'uncertain_total' : verdict;
  }

  /** A cancelled run and missing evidence do not depend on the rules, so those are as recorded. */
  private circumstances({ state, assessment }: Decision, content: RequestContent, now: number): Circumstances {
    const { id, request, round } = state;
    const { run_stopped: recorded, missing_evidence } = assessment.circumstances;
    const stopped =
      request.run === undefined || recorded === 'cancelled'
        ? recorded
        : this.step(request.run, { action: id, fingerprint: this.fingerprintOf(request.tool, content.payload) });
    if (content.evidence_refs.some((ref) => this.memory.actions.get(ref)?.taints)) this.taint(request, now);
    const waiting = this.memory.totalAt(request.agent, now).sure;
    return {
      tainted: this.isTainted(request, now),
      run_stopped: stopped,
      missing_evidence,
      too_many_waiting: round === 1 && waiting >= this.rulebook.policy.max_waiting,
    };
  }

  private isTainted(request: RequestData, now: number): boolean {
    const taint = this.memory.taints.get(taintOf(request));
    return taint !== undefined && taint.from <= now && now < taint.until;
  }

  private taint(request: RequestData, at: number): void {
    const earlier = this.memory.taints.get(taintOf(request));
    const from = earlier && at <= earlier.until ? Math.min(earlier.from, at) : at;
    const until = request.run ? NEVER : Math.max(earlier?.until ?? 0, at + SHARED_TAINT_MS);
    this.memory.taints.set(taintOf(request), { from, until });
  }

  /** Notes what the action would have left behind for later ones: taint, a place in the queue, and shares of limits. */
  private remember(story: Story, decision: Decision, verdict: Assessed | Gap): void {
    const { id, request } = decision.state;
    const now = Date.parse(decision.assessment.judged_at);
    const was = rulingOf(decision).outcome;
    const known = typeof verdict === 'string' ? undefined : verdict;
    const would = known && rulingOf(known).outcome;
    const real = !request.dry_run && !request.undoes;

    const tool = toolIn(this.rulebook, request.tool);
    // A read that is refused for its result has been made all the same.
    const isRead = kindOf(request.tool, tool) === 'read' && real && (would !== 'denied' || known?.wasRead === true);
    if (isRead && tool?.untrusted) this.taint(request, story.readAt ?? now);
    this.memory.actions.set(id, { taints: isRead ? tool?.untrusted === true : this.isTainted(request, now) });
    if (!real || would === 'denied') return;

    if (was === 'needs_person' && would !== 'allowed')
      this.memory.count(request.agent, { sure: 1, unsure: 0 }, story.reviewedAt ?? NEVER);
    const asRecorded = was !== 'denied' && !(was === 'needs_person' && would === 'allowed');
    const settled = asRecorded ? story.settled : { at: now, succeeded: true };
    const until = (windowMs: number) => (settled ? settled.at + (settled.succeeded ? windowMs : 0) : NEVER);
    for (const claim of known?.claims ?? [])
      this.memory.count(totalOf(claim), { sure: inMillionths(claim.amount), unsure: 0 }, until(claim.windowMs));
    if (known || kindOf(request.tool, tool) !== 'effect') return;
    for (const rule of rulesFor(this.rulebook, request.agent, request.tool)?.limits ?? []) {
      const share = { sure: 0, unsure: inMillionths(rule.sum === undefined ? 1 : rule.max) };
      const total = totalOf({ limit: rule.id, holder: holderOf(rule, request) });
      this.memory.count(total, share, until(durationMs(rule.window)));
    }
  }
}
