import { Runtime } from '@deedgate/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Eraser } from './erasure';
import { LogTree } from './proof/log-tree';
import { Notary } from './proof/notary';
import { Trail } from './trail/trail';

const PAUSE_MS = 10_000;

/** Work that nobody asks for: finishing erasures after a crash, and signing the log as it grows. */
@Injectable()
export class Upkeep implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly inHand = new Set<Promise<unknown>>();

  constructor(
    private readonly runtime: Runtime,
    private readonly eraser: Eraser,
    private readonly notary: Notary,
    private readonly trail: Trail,
    private readonly tree: LogTree,
  ) {}

  onApplicationBootstrap(): void {
    void this.repeat(this.trail.runner, () => this.eraser.resume(), 'Erasures could not be finished yet');
    void this.repeat(this.tree.runner, () => this.notary.advance(), 'No checkpoint could be signed');
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.inHand);
  }

  /** A shutdown waits for the task, but not for its projection, which may be far behind. */
  private async repeat(projection: { caughtUp(): Promise<void> }, task: () => Promise<unknown>, failure: string) {
    const { stopping, log } = this.runtime;
    while (!stopping.aborted) {
      const ready = await projection.caughtUp().then(
        () => !stopping.aborted,
        () => false,
      );
      if (ready) {
        const work = task().catch((err: unknown) => log.error({ err }, failure));
        this.inHand.add(work);
        await work;
        this.inHand.delete(work);
      }
      await sleep(PAUSE_MS, undefined, { signal: stopping }).catch(() => undefined);
    }
  }
}
