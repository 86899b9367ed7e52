import { Call, type CallOf, Serves } from '@deedgate/auth';
import {
  type Action,
  type ActionHistory,
  actionStream,
  auditRoutes as routes,
  type Compensation,
  durationMs,
  type Explanation,
  type Person,
  type TrailFilter,
} from '@deedgate/contracts';
import { fewAtATime } from '@deedgate/ledger';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { compensationOf } from './answers/compensation';
import { openEvent } from './answers/events';
import { newestFirst } from './answers/paging';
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

const PART_CHARACTERS = 256 * 1024;

@Controller()
export class TrailController {
  constructor(
    private readonly runtime: Runtime,
    private readonly trail: Trail,
  ) {}

  @Serves(routes.searchTrail)
  search(@Call() { principal, query }: CallOf<typeof routes.searchTrail>) {
    const search = this.searchOf(query);
    return newestFirst(
      query,
      (before, limit) => this.trail.search({ ...search, before }, limit),
      ({ id }) => this.runtime.actions.listedFor(principal, id),
    );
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
  compensation(@Call() { query }: CallOf<typeof routes.listCompensation>) {
    const search: Search = { ...this.searchOf(query), compensation: query.state ?? 'any' };
    return newestFirst(
      query,
      (before, limit) => this.trail.search({ ...search, before }, limit),
      (row) => this.compensationOf(row),
    );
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

  private async *matches(principal: Person, filter: TrailFilter, format: (actions: Action[]) => string, header = '') {
    let text = header;
    for await (const rows of this.trail.pages(this.searchOf(filter))) {
      for await (const action of fewAtATime(rows, ({ id }) => this.runtime.actions.listedFor(principal, id))) {
        if (action) text += format([action]);
        if (text.length < PART_CHARACTERS) continue;
        yield text;
        text = '';
      }
    }
    yield text;
  }

  private async compensationOf(row: ActionRow): Promise<Compensation | undefined> {
    const [effect, undo] = await this.runtime.actions.loadAll(row.undo_action ? [row.id, row.undo_action] : [row.id]);
    return effect && compensationOf(row, effect, undo);
  }
}
