import { actionIdOf } from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import { decode } from '@deedgate/ledger';
import type { Projection, Projections } from '@deedgate/projections';
import { REPEAT_WINDOW_MS } from './repeats';

/** The effect that last succeeded for each user and each resource, by keyed hash, within the window for repeats. */
const projection: Projection = {
  name: 'last-successes',
  version: 1,
  schema: 'CREATE TABLE successes (about TEXT PRIMARY KEY, action TEXT, at INTEGER) WITHOUT ROWID',
  applier(db) {
    const save = db.prepare('INSERT OR REPLACE INTO successes VALUES (?, ?, ?)');
    const prune = db.prepare('DELETE FROM successes WHERE at < ?');
    let prunedAt = 0;
    return (entries) => {
      const latest = new Map<string, { action: string; at: number }>();
      for (const event of entries.map(decode)) {
        if (event.type !== 'effect.recorded' || event.data.result !== 'succeeded') continue;
        const success = { action: actionIdOf(event.stream), at: Date.parse(event.occurred_at) };
        for (const about of event.data.concerns) latest.set(about, success);
        if (success.at - prunedAt > REPEAT_WINDOW_MS) prune.run((prunedAt = success.at) - 2 * REPEAT_WINDOW_MS);
      }
      for (const [about, { action, at }] of latest) save.run(about, action, at);
    };
  },
};

export class LastSuccesses {
  private readonly runner;
  private readonly lastFor;

  constructor(projections: Projections) {
    this.runner = projections.use(projection);
    this.lastFor = this.runner.db.prepare<[string], string>('SELECT action FROM successes WHERE about = ?').pluck();
  }

  /** Whether another effect has succeeded for the user or the resource since this one did. */
  async anySince({ id, effect }: ActionState): Promise<boolean> {
    await this.runner.caughtUp();
    return effect?.concerns.some((about) => this.lastFor.get(about) !== id) ?? true;
  }
}
