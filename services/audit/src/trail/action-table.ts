import {
  actionIdOf,
  type ActionKind,
  actionStream,
  type CompensationState,
  OPEN_STATUSES,
  type Status,
} from '@deedgate/contracts';
import type { Database } from 'better-sqlite3';
import { type ActionRow, reviewerTag } from './action-row';

// An index over hashes would write a page of its own for almost every action. So actions are cut into segments, and
// each index starts with the segment: writes stay within a few pages, and a search probes one segment after another.
// `tallies` says which groups, in which segments, match the other filters.
const SEGMENT_SIZE = 4096;
const segmentOf = (seq: number) => Math.floor(seq / SEGMENT_SIZE);

const HASHES = ['id', 'run', 'resource', 'subject'] as const;
const GROUPS = ['agent', 'tool', 'kind', 'status', 'compensation', 'reviewers'] as const;
const SEGMENT = `seq / ${SEGMENT_SIZE}`;
const IS_OPEN = `(${OPEN_STATUSES.map((status) => `status = '${status}'`).join(' OR ')})`;

export const ACTIONS_SCHEMA = `
  CREATE TABLE actions (
    seq INTEGER PRIMARY KEY, status TEXT, compensation TEXT, agent TEXT, tool TEXT, kind TEXT, requested_at INTEGER,
    reviewers TEXT, id TEXT, subject TEXT, run TEXT, resource TEXT, boundary TEXT, ceiling TEXT, undoes TEXT,
    leaves TEXT, asked_at INTEGER, undo_action TEXT
  );
  ${HASHES.map((hash) => `CREATE INDEX by_${hash} ON actions (${SEGMENT}, substr(${hash}, -6)) WHERE ${hash} NOT NULL;`).join('\n')}
  CREATE INDEX by_group ON actions (${SEGMENT}, ${GROUPS.join(', ')});
  CREATE INDEX open ON actions (id) WHERE ${IS_OPEN};
  CREATE TABLE tallies (
    segment INTEGER, ${GROUPS.join(' TEXT, ')} TEXT, count INTEGER, first_at INTEGER, last_at INTEGER,
    PRIMARY KEY (segment, ${GROUPS.join(', ')})
  ) WITHOUT ROWID;
`;

export interface Search {
  id?: string;
  /** `run`, `resource` and `subject` are keyed hashes. */
  run?: string;
  resource?: string;
  subject?: string;
  agent?: string;
  tool?: string;
  kind?: ActionKind;
  status?: Status;
  compensation?: CompensationState | 'any';
  reviewer?: string;
  since?: number;
  until?: number;
  /** Only actions with a lower `seq`. */
  before?: number;
}

const byGroup = (tallied: string) => `WHERE seq IN (
  SELECT seq FROM (SELECT * FROM tallies WHERE segment = :segment AND ${tallied})
  CROSS JOIN actions INDEXED BY by_group USING (${GROUPS.join()}) WHERE ${SEGMENT} = :segment)`;
const BY_SCAN = `NOT INDEXED WHERE seq BETWEEN :segment * ${SEGMENT_SIZE} AND (:segment + 1) * ${SEGMENT_SIZE} - 1`;

function conditionsOf(search: Search) {
  const given = (...pairs: [keyof Search, string][]) =>
    pairs.flatMap(([key, sql]) => (search[key] === undefined ? [] : [sql]));
  const equal = (key: keyof Search): [keyof Search, string] => [
    key,
    key === 'compensation' && search.compensation === 'any' ? "compensation != ''" : `${key} = :${key}`,
  ];
  const groups = given(...(['agent', 'tool', 'kind', 'status', 'compensation'] as const).map(equal), [
    'reviewer',
    'instr(reviewers, :tag)',
  ]);
  const indexed = HASHES.find((hash) => search[hash] !== undefined);
  return {
    tallied: [
      'count > 0',
      ...groups,
      ...given(
        ['since', 'last_at >= :since'],
        ['until', 'first_at <= :until'],
        ['before', `segment * ${SEGMENT_SIZE} < :before`],
      ),
    ].join(' AND '),
    byHash:
      indexed &&
      `INDEXED BY by_${indexed} WHERE ${SEGMENT} = :segment AND substr(${indexed}, -6) = substr(:${indexed}, -6)`,
    groups,
    rows: given(
      ...HASHES.map(equal),
      ['since', 'requested_at >= :since'],
      ['until', 'requested_at <= :until'],
      ['before', 'seq < :before'],
    ),
  };
}

/** The matching actions, newest first. */
export function searchActions(db: Database, search: Search, limit: number): ActionRow[] {
  const { tallied, byHash, groups, rows } = conditionsOf(search);
  const values = { ...search, tag: reviewerTag(search.reviewer ?? '') };
  const candidates = db.prepare<object, { segment: number; count: number }>(`
    SELECT segment, sum(count) AS count FROM tallies WHERE ${tallied}
    GROUP BY segment ORDER BY segment DESC`);
  const from = (source: string) =>
    db.prepare<object, ActionRow>(
      `SELECT * FROM actions ${[source, ...rows].join(' AND ')} ORDER BY seq DESC LIMIT :limit`,
    );
  const dense = from([byHash ?? BY_SCAN, ...groups].join(' AND '));
  // Where few of a segment's actions can match, the narrow index spares reading the rest.
  const sparse = byHash ? dense : from(byGroup(tallied));
  const found: ActionRow[] = [];
  for (const { segment, count } of candidates.iterate(values)) {
    const within = count < SEGMENT_SIZE / 4 ? sparse : dense;
    found.push(...within.all({ ...values, segment, limit: limit - found.length }));
    if (found.length >= limit) break;
  }
  return found;
}

type Group = Pick<ActionRow, 'seq' | 'requested_at' | (typeof GROUPS)[number]>;

/** Gathers a batch's changes, so that an action costs one write however many of its events the batch holds. */
export class ActionWriter {
  private readonly sql;
  /** By stream. */
  private readonly drafts = new Map<string, { row: ActionRow; stored?: Group }>();
  private lastSeq: number;

  constructor(private readonly db: Database) {
    this.sql = {
      insert: db.prepare('INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)'),
      update: db.prepare(
        'UPDATE actions SET status = ?, compensation = ?, reviewers = ?, resource = ?, leaves = ?, asked_at = ?, undo_action = ? WHERE seq = ?',
      ),
      open: db.prepare<[string], ActionRow>(`SELECT * FROM actions INDEXED BY open WHERE id = ? AND ${IS_OPEN}`),
      tally: db.prepare(`
        INSERT INTO tallies VALUES (:segment, :${GROUPS.join(', :')}, :count, :first_at, :last_at) ON CONFLICT DO UPDATE
        SET count = count + :count, first_at = min(first_at, :first_at), last_at = max(last_at, :last_at)`),
    };
    this.lastSeq = db.prepare<[], number | null>('SELECT max(seq) FROM actions').pluck().get() ?? 0;
  }

  create(stream: string, make: (seq: number) => ActionRow): ActionRow {
    const row = make(++this.lastSeq);
    this.drafts.set(stream, { row });
    return row;
  }

  /** The row, to be changed in place. */
  edit(stream: string): ActionRow {
    const draft = this.drafts.get(stream);
    if (draft) return draft.row;
    const id = actionIdOf(stream);
    const row = this.sql.open.get(id) ?? searchActions(this.db, { id }, 1)[0];
    if (!row) throw new Error(`The log has been altered: it speaks of ${id}, but holds no request for it`);
    this.drafts.set(stream, { row, stored: { ...row } });
    return row;
  }

  /** The stored rows that match once the batch so far is written, to be changed in place. */
  editAll(search: Search): ActionRow[] {
    this.flush();
    const rows = searchActions(this.db, search, Number.MAX_SAFE_INTEGER);
    for (const row of rows) this.drafts.set(actionStream(row.id), { row, stored: { ...row } });
    return rows;
  }

  flush(): void {
    const tallies = new Map<string, Group & { segment: number; count: number; first_at: number; last_at: number }>();
    const count = (group: Group, change: number) => {
      const { agent, tool, kind, status, compensation, reviewers, requested_at: at } = group;
      const segment = segmentOf(group.seq);
      const key = `${segment} ${kind} ${status} ${compensation} ${tool} ${agent}${reviewers}`;
      const tally = tallies.get(key) ?? { segment, count: 0, first_at: at, last_at: at, ...group };
      if (tally.count === 0) tallies.set(key, tally);
      tally.count += change;
      tally.first_at = Math.min(tally.first_at, at);
      tally.last_at = Math.max(tally.last_at, at);
    };
    for (const { row, stored } of this.drafts.values()) {
      this.write(row, stored !== undefined);
      count(row, 1);
      if (stored) count(stored, -1);
    }
    for (const tally of tallies.values()) this.sql.tally.run(tally);
    this.drafts.clear();
  }

  // By position, which binds several times faster than by name.
  private write(row: ActionRow, exists: boolean): void {
    const { seq, status, compensation, reviewers, resource, leaves, asked_at, undo_action } = row;
    if (exists)
      return void this.sql.update.run(status, compensation, reviewers, resource, leaves, asked_at, undo_action, seq);
    const { agent, tool, kind, requested_at, id, subject, run, boundary, ceiling, undoes } = row;
    // prettier-ignore
    this.sql.insert.run(
      seq, status, compensation, agent, tool, kind, requested_at, reviewers, id, subject, run, resource, boundary, ceiling,
      undoes, leaves, asked_at, undo_action,
    );
  }
}
