import type { Step } from '@deedgate/contracts';
import { type ActionState, nextStep } from '@deedgate/domain';
import { Runtime, Sweep } from '@deedgate/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Effects } from './effects';
import { observe, preview, read } from './reads';
import { abandon, follow, link, verify } from './reconcile';
import { Tools } from './tools';
import { ACTOR, Workbench } from './workbench';

type Take = (bench: Workbench, state: ActionState) => Promise<ActionState>;

@Injectable()
export class Executor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly bench;
  private readonly sweep;
  private readonly steps: Partial<Record<Step, Take>>;
  /** The actions in hand, and whether each was woken again meanwhile. */
  private readonly jobs = new Map<string, { again: boolean; done?: Promise<void> }>();

  constructor(
    private readonly runtime: Runtime,
    private readonly tools: Tools,
  ) {
    this.bench = new Workbench(runtime, tools);
    const effects = new Effects(this.bench);
    this.steps = {
      observe,
      read,
      preview,
      abandon,
      follow,
      verify,
      link,
      execute: (_, state) => effects.execute(state),
    };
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
    const job: { again: boolean; done?: Promise<void> } = { again: true };
    this.jobs.set(id, job);
    job.done = this.work(id, job);
  }

  private async work(id: string, job: { again: boolean }): Promise<void> {
    const { actions, log } = this.runtime;
    try {
      while (job.again) {
        job.again = false;
        let state = await actions.load(id);
        while (state) state = await this.takeStep(state);
      }
    } catch (err) {
      log.error({ err, action: id }, 'A step failed, and is left for the sweep');
    } finally {
      this.jobs.delete(id);
    }
  }

  /** Gives the state after the step, or nothing if there was none to take or it changed nothing. */
  private async takeStep(state: ActionState): Promise<ActionState | undefined> {
    const { stopping, now, actions, log } = this.runtime;
    const next = nextStep(state);
    const take = next && this.steps[next.step];
    // A held action is looked at whenever it is woken, since what held it may have gone.
    const due = !next?.at || state.held !== undefined || Date.parse(next.at) <= now();
    if (!take || !due || stopping.aborted) return undefined;
    const erased = !state.content && state.status !== 'executing' && state.status !== 'unknown';
    const after = erased ? await actions.cancel(state.id, ACTOR, 'erasure') : await take(this.bench, state);
    if (after.status === 'unknown' && state.status !== 'unknown')
      log.warn({ action: state.id }, 'The outcome of an effect is unknown');
    return after.revision === state.revision ? undefined : after;
  }
}
