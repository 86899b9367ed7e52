import type { Action, Person, QueueQuery, ReviewContext, Reviewer } from '@deedgate/contracts';
import { type ActionState, stewardRole, stewardRoles } from '@deedgate/domain';
import { HISTORY_LENGTH, type Listed } from '@deedgate/projections';
import { pageOf, Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';

const RELATED = 20;

/** What reviewers read. */
@Injectable()
export class Queue {
  private readonly index;
  /** The roles of each decided row, so that a role with little history does not load all of it at every poll. */
  private readonly stewards = new LRUCache<number, string[]>({ max: HISTORY_LENGTH });

  constructor(private readonly runtime: Runtime) {
    this.index = runtime.useOpenActions();
  }

  async waiting(reviewer: Reviewer, { cursor, limit, role, resource, ...filter }: QueueQuery) {
    await this.index.caughtUp();
    const roles = role === undefined ? reviewer.roles : reviewer.roles.filter((held) => held === role);
    const { items, total } = this.index.queue(roles, {
      ...filter,
      resource: resource === undefined ? undefined : this.runtime.names.resource(resource),
      after: Number(cursor ?? 0),
      limit: limit + 1,
    });
    return { ...(await pageOf(items, limit, ({ id }) => this.runtime.actions.listedFor(reviewer, id))), total };
  }

  async decided(
    person: Person,
    { cursor, limit }: { cursor?: string; limit: number },
  ): Promise<{ items: Action[]; next: string | null }> {
    await this.index.caughtUp();
    const rows = new Map<string, Listed>();
    for (const row of this.index.decided(Number(cursor ?? Number.MAX_SAFE_INTEGER))) {
      if (rows.has(row.id)) continue;
      const roles = this.stewards.get(row.seq) ?? (await this.learnStewards(row));
      if (roles.some((role) => person.roles.includes(role))) rows.set(row.id, row);
      if (rows.size > limit) break;
    }
    const isSteward = (state: ActionState) => stewardRole(state, person) !== undefined;
    return pageOf([...rows.values()], limit, ({ id }) => this.runtime.actions.listedFor(person, id, isSteward));
  }

  async context(person: Person, id: string): Promise<ReviewContext> {
    const { actions } = this.runtime;
    const state = await actions.loadFor(person, id);
    const resource = state.assessment?.resource;
    await this.index.caughtUp();
    const related = resource ? this.index.onResource(resource, RELATED + 1).filter((other) => other !== id) : [];
    const undo = await actions.latestUndoOf(id);
    const listed = async (other?: string) => (other === undefined ? undefined : actions.listedFor(person, other));
    const timeline = (await actions.history(id)).map((event) => ({
      type: event.type,
      at: event.occurred_at,
      actor: event.actor,
      round: event.type === 'action.assessed' ? event.data.round : undefined,
    }));
    return {
      timeline,
      related: (await Promise.all(related.map(listed))).filter((other) => other !== undefined),
      repeats: await listed(state.request.repeats),
      undo_action: await listed(undo.state?.id),
    };
  }

  private async learnStewards({ seq, id }: Listed): Promise<string[]> {
    const state = await this.runtime.actions.load(id);
    const roles = state ? stewardRoles(state) : [];
    this.stewards.set(seq, roles);
    return roles;
  }
}
