import type { Service, Status } from '@deedgate/contracts';
import { z } from 'zod';
import { openActionsProjection } from './open-actions-projection';
import type { Projections } from './projections';

const Roles = z.array(z.string());

export interface Listed {
  seq: number;
  id: string;
}

export interface QueueFilter {
  after: number;
  limit: number;
  status?: Status;
  agent?: string;
  tool?: string;
  /** A keyed hash. */
  resource?: string;
}

/** Questions to the index of open actions. It may lag: `caughtUp` first where that matters. */
export class OpenActions {
  private readonly runner;
  private readonly sql;

  constructor(projections: Projections) {
    this.runner = projections.use(openActionsProjection);
    const { db } = this.runner;
    const take = (column: string) =>
      db
        .prepare<{ service: Service; now: number; again: number; limit: number }, string>(
          `
        UPDATE actions SET ${column} = :again WHERE seq IN
          (SELECT seq FROM actions WHERE service = :service AND ${column} <= :now ORDER BY ${column} LIMIT :limit)
        RETURNING id`,
        )
        .pluck();
    this.sql = {
      takeTimers: take('timer_at'),
      takeOverdue: take('overdue_at'),
      hasten: db.prepare('UPDATE actions SET overdue_at = 0 WHERE service = ? AND overdue_at NOT NULL'),
      takeStale: db
        .prepare<[number], string>(
          'UPDATE actions SET stale = NULL WHERE seq IN (SELECT seq FROM actions WHERE stale NOT NULL LIMIT ?) RETURNING id',
        )
        .pluck(),
      backlog: db
        .prepare<[], number>(
          "SELECT count(*) FROM actions WHERE overdue_at NOT NULL AND service IN ('policy', 'execution')",
        )
        .pluck(),
      waitingOf: db.prepare<[string], number>('SELECT total(count) FROM waiting WHERE agent = ?').pluck(),
      roleSets: db.prepare<[], { roles: string; count: number }>(
        'SELECT roles, sum(count) AS count FROM waiting WHERE count > 0 GROUP BY roles',
      ),
      queue: db.prepare<Record<string, string | number | null>, Listed>(`
        SELECT seq, id FROM actions INDEXED BY queue
        WHERE roles = :roles AND seq > :after AND status = coalesce(:status, status) AND agent = coalesce(:agent, agent)
          AND tool = coalesce(:tool, tool) AND resource IS coalesce(:resource, resource)
        ORDER BY seq LIMIT :limit`),
      decided: db.prepare<[number], Listed>('SELECT seq, id FROM decided WHERE seq < ? ORDER BY seq DESC'),
      onResource: db
        .prepare<[string, number], string>('SELECT id FROM actions WHERE resource = ? ORDER BY seq LIMIT ?')
        .pluck(),
      byStatus: db.prepare<[], { status: Status; count: number }>(
        'SELECT status, count(*) AS count FROM actions GROUP BY status',
      ),
      inStatus: db
        .prepare<[string], string>(
          'SELECT id FROM actions WHERE status IN (SELECT value FROM json_each(?)) ORDER BY seq',
        )
        .pluck(),
    };
  }

  caughtUp(withinMs?: number): Promise<void> {
    return this.runner.caughtUp(withinMs);
  }

  /** A service's work that is due. Each is put off until `again`, in case nothing comes of it. */
  takeDue(
    which: 'timers' | 'overdue',
    given: { service: Service; now: number; again: number; limit: number },
  ): string[] {
    return (which === 'timers' ? this.sql.takeTimers : this.sql.takeOverdue).all(given);
  }

  /** Makes all that a service has been asked to do overdue at once: after a start, those messages may be gone. */
  hasten(service: Service): void {
    this.sql.hasten.run(service);
  }

  /** Actions that were waiting for review when the rulebook changed. */
  takeStale(limit: number): string[] {
    return this.sql.takeStale.all(limit);
  }

  /** How many actions wait for the gate itself, and not for a person or a timer. */
  backlog(): number {
    return this.sql.backlog.get() ?? 0;
  }

  waitingOf(agent: string): number {
    return this.sql.waitingOf.get(agent) ?? 0;
  }

  /** The oldest actions that wait for any of these roles, and how many do. */
  queue(
    roles: readonly string[],
    { after, limit, status, agent, tool, resource }: QueueFilter,
  ): { items: Listed[]; total: number } {
    const sets = this.sql.roleSets
      .all()
      .filter((set) => Roles.parse(JSON.parse(set.roles)).some((role) => roles.includes(role)));
    const filter = {
      after,
      limit,
      status: status ?? null,
      agent: agent ?? null,
      tool: tool ?? null,
      resource: resource ?? null,
    };
    const items = sets.flatMap((set) => this.sql.queue.all({ ...filter, roles: set.roles }));
    return {
      items: items.sort((a, b) => a.seq - b.seq).slice(0, limit),
      total: sets.reduce((sum, set) => sum + set.count, 0),
    };
  }

  /** Actions that have lately left the queue, newest first. */
  decided(before: number): Listed[] {
    return this.sql.decided.all(before);
  }

  onResource(resource: string, limit: number): string[] {
    return this.sql.onResource.all(resource, limit);
  }

  inStatus(statuses: readonly Status[]): string[] {
    return this.sql.inStatus.all(JSON.stringify(statuses));
  }

  countByStatus(): { status: Status; count: number }[] {
    return this.sql.byStatus.all();
  }
}
