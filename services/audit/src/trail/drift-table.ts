import { type Drift, GATE_LEVELS, hasEffect, type LogEvent, type Tool } from '@deedgate/contracts';
import { gateLevelFor } from '@deedgate/domain';
import type { Database } from 'better-sqlite3';
import type { ActionRow } from './action-row';

export const DRIFT_SCHEMA = `
  CREATE TABLE above_ceiling (
    agent TEXT, tool TEXT, ceiling TEXT, asked TEXT, count INTEGER, first_at TEXT, last_at TEXT, last_action_id TEXT,
    PRIMARY KEY (agent, tool, ceiling, asked)
  );
  CREATE TABLE levels (name TEXT PRIMARY KEY, level TEXT);
  CREATE TABLE lowered (tool TEXT, "from" TEXT, "to" TEXT, policy_version TEXT, applied_by TEXT, at TEXT);
`;

const LEVELS = ['read', ...GATE_LEVELS] as const;
type Level = (typeof LEVELS)[number];
const MOST_SHOWN = 1000;

const levelOf = ({ risk, reversibility = 'irreversible' }: Tool): Level =>
  hasEffect(risk) ? gateLevelFor(reversibility, risk) : 'read';

export const readDrift = (db: Database): Drift => ({
  above_ceiling: db
    .prepare<[], Drift['above_ceiling'][number]>(
      `SELECT * FROM above_ceiling ORDER BY last_at DESC, rowid LIMIT ${MOST_SHOWN}`,
    )
    .all(),
  lowered: db
    .prepare<[], Drift['lowered'][number]>(`SELECT * FROM lowered ORDER BY rowid DESC LIMIT ${MOST_SHOWN}`)
    .all(),
});

export class DriftWriter {
  private readonly sql;

  constructor(db: Database) {
    this.sql = {
      count: db.prepare(`
        INSERT INTO above_ceiling VALUES (:agent, :tool, :ceiling, :asked, 1, :at, :at, :id)
        ON CONFLICT DO UPDATE SET count = count + 1, last_at = :at, last_action_id = :id`),
      level: db.prepare<[string], Level>('SELECT level FROM levels WHERE name = ?').pluck(),
      setLevel: db.prepare('INSERT OR REPLACE INTO levels VALUES (?, ?)'),
      lower: db.prepare('INSERT INTO lowered VALUES (?, ?, ?, ?, ?, ?)'),
    };
  }

  onAction(event: LogEvent, row: ActionRow): void {
    if (event.type !== 'action.assessed' || event.data.denial?.code !== 'boundary_drift') return;
    // A support-only agent that names a tool with an effect asks for that effect, whatever boundary it states.
    const asked = row.boundary === row.ceiling ? 'effect-bearing' : row.boundary;
    this.sql.count.run({ ...row, asked, at: event.occurred_at });
  }

  /** Levels are remembered by name and by operation, so that removing a tool first, or renaming it, hides nothing. */
  onOther(event: LogEvent): void {
    if (event.type !== 'rulebook.applied') return;
    const tools = Object.entries(event.data.rulebook.tools).map(([name, tool]) => ({
      name,
      operation: JSON.stringify([tool.connector, tool.operation ?? name]),
      to: levelOf(tool),
    }));
    for (const { name, operation, to } of tools) {
      const from = this.sql.level.get(name) ?? this.sql.level.get(operation) ?? to;
      if (LEVELS.indexOf(to) < LEVELS.indexOf(from))
        this.sql.lower.run(name, from, to, event.data.version, event.actor, event.occurred_at);
    }
    for (const { name, operation, to } of tools) for (const key of [name, operation]) this.sql.setLevel.run(key, to);
  }
}
