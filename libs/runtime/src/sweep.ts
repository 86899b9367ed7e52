import type { Service } from '@deedgate/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Runtime } from './runtime';

const PAUSE_MS = 100;
const BATCH = 200;
/** When work that a sweep took up is looked at again, if nothing came of it. */
const AGAIN_MS = 10_000;

/** Calls a service's `advance` for timers and for overdue work, so a lost message or a dead replica strands nothing. */
export class Sweep {
  private readonly index;
  private running?: Promise<void>;

  constructor(
    private readonly runtime: Runtime,
    private readonly service: Service,
    private readonly advance: (actionId: string) => unknown,
    private readonly more: (limit: number) => string[] = () => [],
  ) {
    this.index = runtime.useOpenActions();
  }

  start(): void {
    this.running = this.run();
  }

  /** Resolves once the runtime is stopping and the last batch is through. */
  async stopped(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    const { stopping, log } = this.runtime;
    const failed = (err: unknown) => log.error({ err, service: this.service }, 'A sweep failed, and will try again');
    this.index
      .caughtUp()
      .then(() => stopping.aborted || this.index.hasten(this.service))
      .catch(failed);
    while (!stopping.aborted) {
      const swept = await this.sweepOnce().catch(failed);
      await sleep(swept ? 0 : PAUSE_MS);
    }
  }

  private async sweepOnce(): Promise<boolean> {
    const now = this.runtime.now();
    const given = { service: this.service, now, again: now + AGAIN_MS, limit: BATCH };
    const overdue = this.runtime.recovery ? this.index.takeDue('overdue', given) : [];
    const ids = [...new Set([...this.index.takeDue('timers', given), ...overdue, ...this.more(BATCH)])];
    const results = await Promise.allSettled(ids.map(async (id) => await this.advance(id)));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
    return ids.length > 0;
  }
}
