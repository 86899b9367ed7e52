import type { FailureKind, LogEvent } from '@deedgate/contracts';
import type { Database } from 'better-sqlite3';
import type { ActionRow } from './action-row';
import { failureIn } from './failures';

export const RUNS_SCHEMA = `
  CREATE TABLE runs (
    seq INTEGER PRIMARY KEY, run TEXT UNIQUE, agent TEXT, subject TEXT, first_action TEXT, steps INTEGER,
    started_at INTEGER, updated_at INTEGER
  );
  CREATE INDEX runs_by_subject ON runs (substr(subject, -6));
  CREATE TABLE failures (seq INTEGER, kind TEXT, source TEXT, PRIMARY KEY (seq, kind, source)) WITHOUT ROWID;
`;

export interface RunRow {
  seq: number;
  run: string;
  agent: string;
  /** `subject` is the user of this action. */
  first_action: string | null;
  steps: number;
  started_at: number;
  updated_at: number;
  /** Their kinds, with commas between. */
  failures: string | null;
}

export interface RunSearch {
  subject?: string;
  agent?: string;
  failure?: FailureKind | 'any';
  since?: number;
  until?: number;
  before?: number;
}

/** The matching runs, newest first. */
export function searchRuns(
  db: Database,
  { subject, agent, failure, since, until, before }: RunSearch,
  limit: number,
): RunRow[] {
  const failed = failure ? "AND seq IN (SELECT seq FROM failures WHERE :failure IN (kind, 'any'))" : '';
  const forUser = subject ? 'AND substr(subject, -6) = substr(:subject, -6) AND subject = :subject' : '';
  const search = db.prepare<object, RunRow>(`
    SELECT *, (SELECT group_concat(DISTINCT kind) FROM failures WHERE seq = runs.seq) AS failures FROM runs
    WHERE seq < coalesce(:before, 1e15) ${forUser} AND (:agent IS NULL OR agent = :agent)
      AND started_at BETWEEN coalesce(:since, -1e15) AND coalesce(:until, 1e15) ${failed}
    ORDER BY seq DESC LIMIT :limit`);
  return search.all({ subject, agent, failure, since, until, before, limit });
}

interface Activity {
  agent: string;
  first?: ActionRow;
  steps: number;
  startedAt: string;
  updatedAt: string;
}

const RUN_STREAM_PREFIX = 'run-';

/** Keeps the list of runs, and the kinds of failure in each. */
export class RunWriter {
  private readonly sql;
  private readonly active = new Map<string, Activity>();

  constructor(db: Database) {
    this.sql = {
      put: db.prepare(`
        INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
          subject = coalesce(subject, excluded.subject), first_action = coalesce(first_action, excluded.first_action),
          steps = steps + excluded.steps, updated_at = excluded.updated_at`),
      mark: db.prepare('INSERT OR IGNORE INTO failures SELECT seq, ?, ? FROM runs WHERE run = ?'),
      unmark: db.prepare(
        'DELETE FROM failures WHERE kind = ? AND source = ? AND seq = (SELECT seq FROM runs WHERE run = ?)',
      ),
    };
  }

  onAction(event: LogEvent, row: ActionRow): void {
    if (!row.run || row.undoes) return;
    const activity = this.touch(row.run, row.agent, event);
    if (event.type === 'action.requested') {
      activity.first ??= row;
      activity.steps++;
    }
    this.markFailure(row.run, event);
  }

  onOther(event: LogEvent): void {
    const run = event.stream.slice(RUN_STREAM_PREFIX.length);
    if (event.type === 'run.updated') this.touch(run, event.data.agent, event);
    else if (event.type === 'run.stopped') this.markFailure(run, event);
    else if (event.type === 'run.labelled') {
      this.flush();
      this.sql[event.data.removed ? 'unmark' : 'mark'].run(
        event.data.kind,
        `label ${event.data.action ?? ''}`,
        event.data.run,
      );
    }
  }

  flush(): void {
    for (const [run, { agent, first, steps, startedAt, updatedAt }] of this.active) {
      this.sql.put.run(run, agent, first?.subject, first?.id, steps, Date.parse(startedAt), Date.parse(updatedAt));
    }
    this.active.clear();
  }

  private touch(run: string, agent: string, { occurred_at: at }: LogEvent): Activity {
    let activity = this.active.get(run);
    if (!activity) this.active.set(run, (activity = { agent, steps: 0, startedAt: at, updatedAt: at }));
    activity.updatedAt = at;
    return activity;
  }

  private markFailure(run: string, event: LogEvent): void {
    const failure = failureIn(event);
    if (!failure) return;
    this.flush();
    this.sql.mark.run(failure.kind, 'log', run);
  }
}
