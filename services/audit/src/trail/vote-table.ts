import type { LogEvent } from '@deedgate/contracts';
import type { Database } from 'better-sqlite3';
import type { ActionRow } from './action-row';

export const VOTES_SCHEMA = `
  CREATE TABLE votes (at INTEGER, decision TEXT, reviewer TEXT, tool TEXT, ms INTEGER, action_id TEXT);
  CREATE INDEX votes_by_time ON votes (at);
`;

/** A person's vote, or the expiry of a request that waited for one. */
export interface Vote {
  at: number;
  decision: 'approved' | 'rejected' | 'expired';
  reviewer: string;
  tool: string;
  /** Since the action first needed a person. */
  ms: number;
  action_id: string;
}

/** Oldest first. */
export const readVotes = (db: Database, since = -Infinity, until = Infinity) =>
  db
    .prepare<[number, number], Vote>('SELECT * FROM votes WHERE at BETWEEN ? AND ? ORDER BY at, rowid')
    .all(since, until);

export class VoteWriter {
  private readonly insert;

  constructor(db: Database) {
    this.insert = db.prepare('INSERT INTO votes VALUES (?, ?, ?, ?, ?, ?)');
  }

  onAction(event: LogEvent, { asked_at, undoes, tool, id }: ActionRow): void {
    // Whoever commands an undo approves it in the same breath, which is no review.
    if (asked_at === null || undoes) return;
    const at = Date.parse(event.occurred_at);
    const add = (decision: Vote['decision'], reviewer: string) =>
      this.insert.run(at, decision, reviewer, tool, Math.max(0, at - asked_at), id);
    if (event.type === 'action.expired') add('expired', '');
    if (event.type === 'review.recorded' && event.data.reviewer_kind === 'person')
      add(event.data.decision, event.data.reviewer_id);
  }
}
