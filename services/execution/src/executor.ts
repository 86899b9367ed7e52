import type { Step } from '@deedgate/contracts';
import { type ActionState, nextStep } from '@deedgate/domain';
import { type Ahead, KeyedQueue } from '@deedgate/ledger';
import { Runtime, Sweep } from '@deedgate/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Effects } from './effects';
import { observe, preview, read } from './reads';
import { abandon, follow, link, verify } from './reconcile';
import { Tools } from './tools';
import { ACTOR, Workbench } from './workbench';

type Take = (bench: Workbench, state: ActionState) => Promise<ActionState>;

/** The longest that a message is held for its step, so that a slow read cannot hold up a partition. */
const HOLD_MESSAGE_MS = 1000;

interface Job {
  /** Whether the action was woken again meanwhile. */
  again: boolean;
  done?: Promise<void>;
  /** Lets go of the message that started the job. */
  release?: () => void;
}

type Queue = (task: () => Promise<boolean>) => Promise<boolean>;

/** The tool in whose connector's slot a step runs, if it calls one. */
function toolCalledBy(step: Step, state: ActionState): string | undefined {
  if (step === 'observe') return state.look?.tool;
  return step === 'preview' || step === 'abandon' || step === 'link' ? undefined : state.request.tool;
}

@Injectable()
export class Executor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly bench;
  private readonly effects;
  private readonly sweep;
  private readonly steps: Partial<Record<Step, Take>>;
  /** Effects on one resource wait here, where that costs nothing, before they contend in the log. */
  private readonly resources = new KeyedQueue();
  /** The actions in hand. */
  private readonly jobs = new Map<string, Job>();

  constructor(
    private readonly runtime: Runtime,
    private readonly tools: Tools,
  ) {
    this.bench = new Workbench(runtime, tools);
    this.effects = new Effects(this.bench);
    this.steps = {
      observe,
      read,
      preview,
      abandon,
      follow,
      verify,
      link,
      execute: (_, state) => this.effects.execute(state, this.jobs.get(state.id)?.release),
    };
    // A read has no claim, so another replica that got its message would make it too.
    if (runtime.bus.isLocal)
      runtime.actions.stepsAhead.set('read', (state, ahead) => this.readOnceStored(state, ahead));
    runtime.actions.stepsAhead.set('execute', (state, ahead) => this.claimAhead(state, ahead));
    this.sweep = new Sweep(runtime, 'execution', (id) => this.advance(id));
  }

  onApplicationBootstrap(): void {
    this.sweep.start();
  }

  /** Lets the calls in flight end and be recorded. What has not been claimed is left for the next process. */
  async onModuleDestroy(): Promise<void> {
    await this.sweep.stopped();
    await Promise.all([...this.jobs.values()].map(async ({ done }) => done));
    await this.tools.close();
  }

  /** Starts on whatever the action needs from execution, and does not wait for it. */
  advance(id: string): void {
    const running = this.jobs.get(id);
    if (running) return void (running.again = true);
    const job: Job = { again: true };
    this.jobs.set(id, job);
    job.done = this.work(id, job);
  }

  /**
   * `advance`, for a message. Resolves once the step is recorded or its effect claimed, so that the offset follows the
   * append. A step that must queue for its connector, or is slow, lets go sooner: the sweep stands in for its message.
   */
  async take(id: string): Promise<void> {
    const isNew = !this.jobs.has(id);
    this.advance(id);
    const job = this.jobs.get(id);
    if (!isNew || !job) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((release) => (timer = setTimeout((job.release = release), HOLD_MESSAGE_MS)));
    clearTimeout(timer);
  }

  /** Nothing is called for a request that the log may never hold. */
  private async readOnceStored({ id }: ActionState, ahead: Ahead): Promise<void> {
    (await ahead.add(ACTOR, [])).landed.then(
      (isStored) => isStored && this.advance(id),
      () => undefined,
    );
  }

  /** Drafts the claim of an effect that can start at once, and goes on with it once the claim is durable. */
  private async claimAhead(state: ActionState, ahead: Ahead): Promise<void> {
    if (state.assessed?.look || !this.dueStep(state)) return;
    const slot = await this.slotFor(state.request.tool);
    const { facts, perform } = await this.effects.plan(state);
    const isFree = slot && slot.activeCount + slot.pendingCount < slot.concurrency;
    if (!perform || !isFree || this.jobs.has(state.id) || this.runtime.stopping.aborted) return;

    const drafting = ahead.add(ACTOR, facts).catch(() => undefined);
    const performIfClaimed = async () => {
      const claim = await drafting;
      return claim !== undefined && (await claim.landed) && this.leavesMore(state, await perform(claim.state));
    };
    const job: Job = { again: false };
    this.jobs.set(state.id, job);
    job.done = this.work(state.id, job, () => slot(performIfClaimed));
    await drafting;
  }

  private async slotFor(tool: string) {
    return this.tools.bind((await this.runtime.control.current()).rulebook, tool)?.slot;
  }

  private async work(id: string, job: Job, first?: () => Promise<boolean>): Promise<void> {
    try {
      if (first && (await first())) job.again = true;
      while (job.again) {
        job.again = false;
        const queue = await this.queueFor(id);
        if (queue && (await queue(() => this.takeStep(id)))) job.again = true;
      }
    } catch (err) {
      this.runtime.log.error({ err, action: id }, 'A step failed, and is left for the sweep');
    } finally {
      this.jobs.delete(id);
      job.release?.();
    }
  }

  private dueStep(state: ActionState | undefined): Step | undefined {
    const next = state && nextStep(state);
    // A held action is looked at whenever it is woken, since what held it may have gone.
    const due = !next?.at || state?.held !== undefined || Date.parse(next.at) <= this.runtime.now();
    return next && due && next.step in this.steps && !this.runtime.stopping.aborted ? next.step : undefined;
  }

  /** Where the action's next step waits its turn. Only its id waits there, so a long queue holds no payloads. */
  private async queueFor(id: string): Promise<Queue | undefined> {
    const state = await this.runtime.actions.load(id);
    const step = this.dueStep(state);
    if (!state || !step) return undefined;
    const called = toolCalledBy(step, state);
    const slot = called === undefined ? undefined : await this.slotFor(called);
    if (slot && slot.activeCount >= slot.concurrency) this.jobs.get(id)?.release?.();
    return this.queueOf(slot, step === 'execute' && state.assessed?.look ? state.assessment?.resource : undefined);
  }

  private queueOf(slot: Queue = (task) => task(), resource?: string): Queue {
    return resource === undefined ? slot : (task) => this.resources.run(resource, () => slot(task));
  }

  private async takeStep(id: string): Promise<boolean> {
    const { actions } = this.runtime;
    const state = await actions.load(id);
    const step = this.dueStep(state);
    const take = step && this.steps[step];
    if (!state || !take) return false;
    const erased = !state.content && state.status !== 'executing' && state.status !== 'unknown';
    return this.leavesMore(state, erased ? await actions.cancel(id, ACTOR, 'erasure') : await take(this.bench, state));
  }

  /** Whether a step left the action with another. */
  private leavesMore(state: ActionState, after: ActionState): boolean {
    if (after.status === 'unknown' && state.status !== 'unknown')
      this.runtime.log.warn({ action: state.id }, 'The outcome of an effect is unknown');
    return after.revision !== state.revision && this.dueStep(after) !== undefined;
  }
}
