import { Problem } from '@deedgate/contracts';
import type { Runtime } from '@deedgate/runtime';

const MAX_BACKLOG = 100_000;
const RECOUNT_MS = 1000;

/** Stops agents from handing over work faster than policy and execution get through it. */
export class Backlog {
  private readonly index;
  private size = 0;
  private countedAt = 0;

  constructor(private readonly runtime: Runtime) {
    this.index = runtime.useOpenActions();
  }

  checkRoom(): void {
    const now = this.runtime.now();
    if (Math.abs(now - this.countedAt) > RECOUNT_MS) [this.size, this.countedAt] = [this.index.backlog(), now];
    if (this.size >= MAX_BACKLOG)
      throw new Problem(503, 'overloaded', `${MAX_BACKLOG} actions are waiting to be run. Nothing was recorded.`);
  }
}
