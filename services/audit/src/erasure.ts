import { type Erasure, isUnresolved, KEY_STREAM_PREFIX } from '@deedgate/contracts';
import { KeyedQueue } from '@deedgate/ledger';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { Trail } from './trail/trail';

const ACTOR = 'audit';

/** Erases a user by destroying the keys of all that was sealed about them. The log itself is never changed. */
@Injectable()
export class Eraser {
  private readonly queue = new KeyedQueue();

  constructor(
    private readonly runtime: Runtime,
    private readonly trail: Trail,
  ) {}

  erase(actor: string, userId: string): Promise<Erasure> {
    const subject = this.runtime.names.subject(userId);
    return this.queue.run('', async () => {
      await this.runtime.control.update(actor, () => [{ type: 'user.erased', data: { subject } }]);
      return this.finish(actor, subject);
    });
  }

  /** Finishes what a crash cut short. Every step can be taken twice. */
  resume(): Promise<void> {
    return this.queue.run('', async () => {
      for (const subject of await this.trail.unfinishedErasures()) await this.finish(ACTOR, subject);
    });
  }

  private async finish(actor: string, subject: string): Promise<Erasure> {
    const { ledger, store, control } = this.runtime;
    const early = await this.cancelActions(actor, subject);
    await ledger.keys.destroy(subject);
    // Again, for what arrived while the key still stood.
    const { actions, runs, cancelled, unresolved } = await this.cancelActions(actor, subject);
    for (const run of runs) if (await store.readLast(KEY_STREAM_PREFIX + run)) await ledger.keys.destroy(run);
    await control.update(actor, () => [{ type: 'erasure.completed', data: { subject } }]);
    return { actions, runs: runs.size, cancelled: [...early.cancelled, ...cancelled], unresolved };
  }

  private async cancelActions(actor: string, subject: string) {
    const found = {
      actions: 0,
      runs: new Set<string>(),
      cancelled: new Array<string>(),
      unresolved: new Array<string>(),
    };
    for await (const rows of this.trail.pages({ subject })) {
      found.actions += rows.length;
      for (const { run } of rows) if (run) found.runs.add(run);
      const pending = rows.filter(({ status }) => isUnresolved(status));
      const states = await Promise.all(pending.map(({ id }) => this.runtime.actions.cancel(id, actor, 'erasure')));
      for (const { id, status } of states) {
        if (status === 'cancelled') found.cancelled.push(id);
        else if (isUnresolved(status)) found.unresolved.push(id);
      }
    }
    return found;
  }
}
