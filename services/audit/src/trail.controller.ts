import { Call, type CallOf, Serves } from '@deedgate/auth';
import {
  type Action,
  type ActionHistory,
  actionStream,
  auditRoutes as routes,
  type Compensation,
  durationMs,
  type Explanation,
  type Principal,
  type TrailFilter,
} from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { compensationOf } from './answers/compensation';
import { openEvent } from './answers/events';
import { pageOf } from './answers/paging';
import { periodOf } from './answers/period';
import { reviewHealthOf } from './answers/review-health';
import { storyOf } from './answers/story';
import { CSV_HEADER, csvOf } from './answers/trail-csv';
import { download, jsonLines } from './download';
import type { ActionRow } from './trail/action-row';
import type { Search } from './trail/action-table';
import { readDrift } from './trail/drift-table';
import { Trail } from './trail/trail';
import { readVotes } from './trail/vote-table';

@Controller()
export class TrailController {
  constructor(
    private readonly runtime: Runtime,
    private readonly trail: Trail,
  ) {}

  @Serves(routes.searchTrail)
  async search(@Call() { principal, query }: CallOf<typeof routes.searchTrail>) {
    const search = this.searchOf(query);
    const { rows, next } = await pageOf(query, (before, limit) => this.trail.search({ ...search, before }, limit));
    return { items: await this.actionsOf(principal, rows), next };
  }

  @Serves(routes.downloadTrailCsv)
  csv(@Call() { principal, query, reply }: CallOf<typeof routes.downloadTrailCsv>) {
    return download(reply, routes.downloadTrailCsv, 'trail.csv', this.matches(principal, query, csvOf, CSV_HEADER));
  }

  @Serves(routes.downloadTrailJsonl)
  jsonl(@Call() { principal, query, reply }: CallOf<typeof routes.downloadTrailJsonl>) {
    return download(reply, routes.downloadTrailJsonl, 'trail.jsonl', this.matches(principal, query, jsonLines));
  }

  @Serves(routes.getHistory)
  async history(@Call() { principal, id }: CallOf<typeof routes.getHistory>): Promise<ActionHistory> {
    const { actions, store, ledger } = this.runtime;
    const state = await actions.loadFor(principal, id);
    const stored = (await store.read(actionStream(id))).slice(0, state.revision + 1);
    const events = await Promise.all(stored.map((event) => openEvent(ledger.keys, event)));
    return { action: await actions.viewFor(principal, state), events };
  }

  @Serves(routes.explain)
  async explain(@Call() { principal, id }: CallOf<typeof routes.explain>): Promise<Explanation> {
    const state = await this.runtime.actions.loadFor(principal, id);
    const action = await this.runtime.actions.viewFor(principal, state);
    const row = await this.trail.find(id);
    const compensation = row && (await this.compensationOf(row));
    return { action, story: storyOf(action, state.assessment?.policy_version, compensation), compensation };
  }

  @Serves(routes.listCompensation)
  async compensation(@Call() { query }: CallOf<typeof routes.listCompensation>) {
    const search: Search = { ...this.searchOf(query), compensation: query.state ?? 'any' };
    const { rows, next } = await pageOf(query, (before, limit) => this.trail.search({ ...search, before }, limit));
    const items = await Promise.all(rows.map((row) => this.compensationOf(row)));
    return { items: items.filter((item) => item !== undefined), next };
  }

  @Serves(routes.getDrift)
  drift() {
    return this.trail.read(readDrift);
  }

  @Serves(routes.getReviewHealth)
  async reviewHealth(@Call() { query }: CallOf<typeof routes.getReviewHealth>) {
    const { since, until } = periodOf(query);
    return reviewHealthOf(await this.trail.read((db) => readVotes(db, since, until)), durationMs(query.quick));
  }

  @Serves(routes.getStatistics)
  statistics() {
    return this.trail.statistics();
  }

  private searchOf({ user, resource, agent, tool, status, kind, reviewer, ...period }: TrailFilter): Search {
    const { names } = this.runtime;
    return {
      subject: user === undefined ? undefined : names.subject(user),
      resource: resource === undefined ? undefined : names.resource(resource),
      ...{ agent, tool, status, kind, reviewer },
      ...periodOf(period),
    };
  }

  private actionsOf(principal: Principal, rows: ActionRow[]): Promise<Action[]> {
    return this.runtime.actions.listFor(
      principal,
      rows.map(({ id }) => id),
    );
  }

  private async *matches(
    principal: Principal,
    filter: TrailFilter,
    format: (actions: Action[]) => string,
    header = '',
  ) {
    for await (const rows of this.trail.pages(this.searchOf(filter))) {
      yield header + format(await this.actionsOf(principal, rows));
      header = '';
    }
  }

  private async compensationOf(row: ActionRow): Promise<Compensation | undefined> {
    const [effect, undo] = await this.runtime.actions.loadAll(row.undo_action ? [row.id, row.undo_action] : [row.id]);
    return effect && compensationOf(row, effect, undo);
  }
}
