import type { Rebuild } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { LogTree } from './proof/log-tree';
import { Trail } from './trail/trail';

/** Builds the audit projections afresh. The gate goes on working, and audit questions wait for the end. */
@Injectable()
export class Rebuilder {
  private readonly runners;
  private current?: { emptied: Promise<unknown>; total: number; until: string };

  constructor(
    private readonly runtime: Runtime,
    tree: LogTree,
    trail: Trail,
  ) {
    this.runners = [tree.runner, trail.runner];
  }

  /** Joins a rebuild that is under way. */
  async start(): Promise<Rebuild> {
    const until = (await this.runtime.store.head()) ?? '';
    const previous = this.current;
    if ((await this.progress()).state !== 'running' && this.current === previous) {
      const total = Math.max(...this.runners.map(({ events }) => events));
      this.current = { emptied: Promise.all(this.runners.map((runner) => runner.rebuild())), total, until };
    }
    return this.progress();
  }

  async progress(): Promise<Rebuild> {
    const { current, runners } = this;
    await current?.emptied;
    const counts = runners.map(({ events }) => events);
    const figures = { events: Math.min(...counts), total: Math.max(current?.total ?? 0, ...counts) };
    const failure = runners.find((runner) => runner.failure)?.failure;
    if (failure) return { state: 'failed', ...figures, error: failure.message };
    if (!current) return { state: 'idle', ...figures };
    return { state: runners.every(({ position = '' }) => position >= current.until) ? 'done' : 'running', ...figures };
  }
}
