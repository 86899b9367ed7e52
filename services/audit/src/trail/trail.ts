import type { Statistics } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import type { Database } from 'better-sqlite3';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ActionRow } from './action-row';
import { type Search, searchActions } from './action-table';
import { trailProjection } from './trail-projection';

const PAGE = 200;

/** Questions to the trail. Each answer includes every event that was acknowledged before it was asked. */
@Injectable()
export class Trail {
  readonly runner;

  constructor(runtime: Runtime) {
    this.runner = runtime.projections.use(trailProjection);
  }

  async read<T>(query: (db: Database) => T): Promise<T> {
    await this.runner.caughtUp();
    return query(this.runner.db);
  }

  search(search: Search, limit: number): Promise<ActionRow[]> {
    return this.read((db) => searchActions(db, search, limit));
  }

  async find(id: string): Promise<ActionRow | undefined> {
    return (await this.search({ id }, 1))[0];
  }

  /** Every match, newest first, a page at a time. */
  async *pages(search: Search): AsyncGenerator<ActionRow[]> {
    for (let before: number | undefined; ; await nextTurn()) {
      const rows = await this.search({ ...search, before }, PAGE);
      yield rows;
      if (rows.length < PAGE) return;
      before = rows.at(-1)?.seq;
    }
  }

  statistics(): Promise<Statistics> {
    return this.read((db) => {
      const countBy = (column: string) =>
        db
          .prepare<[], [string, number]>(`SELECT ${column}, sum(count) FROM tallies WHERE count > 0 GROUP BY 1`)
          .raw()
          .all();
      const statuses = countBy('status');
      return {
        events: this.runner.events,
        actions: statuses.reduce((sum, [, count]) => sum + count, 0),
        by_status: Object.fromEntries(statuses),
        by_tool: Object.fromEntries(countBy('tool')),
        by_agent: Object.fromEntries(countBy('agent')),
      };
    });
  }

  agents(): Promise<string[]> {
    return this.read((db) => db.prepare<[], string>('SELECT DISTINCT agent FROM tallies').pluck().all());
  }

  unfinishedErasures(): Promise<string[]> {
    return this.read((db) => db.prepare<[], string>('SELECT subject FROM unfinished_erasures').pluck().all());
  }
}
