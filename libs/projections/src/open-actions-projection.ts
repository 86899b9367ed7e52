import { actionIdOf, isUnresolved, type LogEvent, type Progress, type RequestData, STEPS } from '@deedgate/contracts';
import { decode } from '@deedgate/ledger';
import type { Database } from 'better-sqlite3';
import type { Projection } from './runner';

/** How long a step may wait for its message before a sweep takes it up. */
const OVERDUE_MS = 10_000;
export const HISTORY_LENGTH = 10_000;

const SCHEMA = `
  CREATE TABLE actions (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, agent TEXT, tool TEXT, resource TEXT,
    status TEXT, roles TEXT, service TEXT, timer_at INTEGER, overdue_at INTEGER, blocked_by TEXT, stale INTEGER
  );
  CREATE INDEX timers ON actions (service, timer_at) WHERE timer_at NOT NULL;
  CREATE INDEX overdue ON actions (service, overdue_at) WHERE overdue_at NOT NULL;
  CREATE INDEX blocked ON actions (blocked_by) WHERE blocked_by NOT NULL;
  CREATE INDEX stale ON actions (stale) WHERE stale NOT NULL;
  CREATE INDEX queue ON actions (roles, seq) WHERE roles NOT NULL;
  CREATE INDEX by_resource ON actions (resource) WHERE resource NOT NULL;

  CREATE TABLE waiting (agent TEXT, roles TEXT, count INTEGER, PRIMARY KEY (agent, roles)) WITHOUT ROWID;
  CREATE TRIGGER joined AFTER INSERT ON actions WHEN new.roles NOT NULL BEGIN
    INSERT INTO waiting VALUES (new.agent, new.roles, 1) ON CONFLICT DO UPDATE SET count = count + 1;
  END;
  CREATE TRIGGER moved AFTER UPDATE OF roles ON actions WHEN new.roles IS NOT old.roles BEGIN
    UPDATE waiting SET count = count - 1 WHERE agent = old.agent AND roles = old.roles;
    INSERT INTO waiting SELECT new.agent, new.roles, 1 WHERE new.roles NOT NULL ON CONFLICT DO UPDATE SET count = count + 1;
  END;
  CREATE TRIGGER departed AFTER DELETE ON actions WHEN old.roles NOT NULL BEGIN
    UPDATE waiting SET count = count - 1 WHERE agent = old.agent AND roles = old.roles;
  END;

  CREATE TABLE decided (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT);
`;

/** What one batch says of one action. */
interface Change {
  request?: RequestData;
  resource?: string;
  last?: { progress: Progress; at: string };
}

function columnsOf({ status, step, at, blocked_by, roles }: Progress, occurredAt: string) {
  return {
    status,
    roles: roles?.length ? JSON.stringify(roles) : null,
    service: step ? STEPS[step].service : null,
    timer_at: at ? Date.parse(at) : null,
    // What a held action waits for may have gone just before the hold landed, and then nothing wakes it.
    overdue_at: step && step !== 'review' && (!at || blocked_by) ? Date.parse(occurredAt) + OVERDUE_MS : null,
    blocked_by: blocked_by ?? null,
  };
}

const leftQueue = ({ from, roles }: Progress) =>
  !roles && (from === 'awaiting_review' || from === 'awaiting_release' || from === 'unknown');

function statementsOf(db: Database) {
  return {
    insert: db.prepare(`
      INSERT INTO actions VALUES (NULL, :id, :agent, :tool, :resource, :status, :roles, :service, :timer_at,
        :overdue_at, :blocked_by, NULL)`),
    update: db.prepare(`
      UPDATE actions SET resource = coalesce(:resource, resource), status = :status, roles = :roles, service = :service,
        timer_at = :timer_at, overdue_at = :overdue_at, blocked_by = :blocked_by WHERE id = :id`),
    setResource: db.prepare('UPDATE actions SET resource = coalesce(?, resource) WHERE id = ?'),
    remove: db.prepare('DELETE FROM actions WHERE id = ?'),
    blockers: db.prepare<[], string>('SELECT 1 FROM actions WHERE blocked_by NOT NULL LIMIT 1').pluck(),
    wake: db.prepare('UPDATE actions SET timer_at = 0 WHERE blocked_by = ?'),
    markStale: db.prepare("UPDATE actions SET stale = 1 WHERE status IN ('awaiting_review', 'awaiting_release')"),
    noteDecided: db.prepare('INSERT INTO decided VALUES (NULL, ?)'),
    trimDecided: db.prepare(`DELETE FROM decided WHERE seq <= (SELECT max(seq) FROM decided) - ${HISTORY_LENGTH}`),
  };
}

/** The actions that are open or `unknown`: what each needs, from whom, and by when. It holds nothing personal. */
export const openActionsProjection: Projection = {
  name: 'open-actions',
  version: 1,
  schema: SCHEMA,
  applier(db) {
    const sql = statementsOf(db);

    function store(id: string, { request, resource, last }: Change) {
      // An append's events can be split between batches, and only the last of them carries its progress.
      if (!last) return void sql.setResource.run(resource ?? null, id);
      if (!isUnresolved(last.progress.status)) return void (request ?? sql.remove.run(id));
      const row = { id, resource: resource ?? null, ...columnsOf(last.progress, last.at) };
      if (!request && sql.update.run(row).changes > 0) return;
      // With no request, it is an undo that was called failed, has succeeded after all, and has yet to be linked.
      const { agent = null, tool = null } = request ?? {};
      sql.insert.run({ agent, tool, ...row });
    }

    return (entries) => {
      const changes = new Map<string, Change>();
      const controls = new Set<LogEvent['type']>();
      for (const entry of entries) {
        const event = decode(entry);
        if (event.type === 'gate.resumed' || event.type === 'rulebook.applied') controls.add(event.type);
        if (!event.progress && event.type !== 'action.assessed') continue;
        const change = changes.get(event.stream) ?? {};
        changes.set(event.stream, change);
        if (event.type === 'action.requested') change.request = event.data;
        if (event.type === 'action.assessed') change.resource = event.data.resource;
        if (event.progress) change.last = { progress: event.progress, at: event.occurred_at };
        if (event.progress && leftQueue(event.progress)) sql.noteDecided.run(actionIdOf(event.stream));
      }

      for (const [stream, change] of changes) store(actionIdOf(stream), change);
      if (sql.blockers.get()) for (const stream of changes.keys()) sql.wake.run(actionIdOf(stream));
      if (controls.has('gate.resumed')) sql.wake.run('halt');
      if (controls.has('rulebook.applied')) sql.markStale.run();
      sql.trimDecided.run();
    };
  },
};
