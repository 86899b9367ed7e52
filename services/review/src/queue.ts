import type { Action, Person, QueueQuery, ReviewContext, Reviewer } from '@deedgate/contracts';
import { stewardRole, termsOf } from '@deedgate/domain';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';

const RELATED = 20;

const pageOf = (rows: { seq: number }[], limit: number) => (rows.length > limit ? String(rows[limit - 1]?.seq) : null);

/** What reviewers read. */
@Injectable()
export class Queue {
  private readonly index;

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
    const ids = items.slice(0, limit).map(({ id }) => id);
    return { items: await this.runtime.actions.listFor(reviewer, ids), next: pageOf(items, limit), total };
  }

  async decided(
    person: Person,
    { cursor, limit }: { cursor?: string; limit: number },
  ): Promise<{ items: Action[]; next: string | null }> {
    await this.index.caughtUp();
    const rows = this.index.decided(Number(cursor ?? Number.MAX_SAFE_INTEGER), limit + 1);
    const states = await this.runtime.actions.loadAll([...new Set(rows.slice(0, limit).map(({ id }) => id))]);
    const ids = states.filter((state) => stewardRole(state, person)).map(({ id }) => id);
    return { items: await this.runtime.actions.listFor(person, ids), next: pageOf(rows, limit) };
  }

  async context(person: Person, id: string): Promise<ReviewContext> {
    const { actions } = this.runtime;
    const state = await actions.loadFor(person, id);
    const resource = termsOf(state)?.resource;
    await this.index.caughtUp();
    const related = resource ? this.index.onResource(resource, RELATED + 1).filter((other) => other !== id) : [];
    const undo = await actions.latestUndoOf(id);
    const [repeats] = await actions.listFor(person, state.request.repeats ? [state.request.repeats] : []);
    const [undoAction] = await actions.listFor(person, undo.state ? [undo.state.id] : []);
    const timeline = (await actions.history(id)).map((event) => ({
      type: event.type,
      at: event.occurred_at,
      actor: event.actor,
      round: event.type === 'action.assessed' ? event.data.round : undefined,
    }));
    return { timeline, related: await actions.listFor(person, related), repeats, undo_action: undoAction };
  }
}
