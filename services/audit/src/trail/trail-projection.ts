import { actionStream, isActionStream, type LogEvent } from '@deedgate/contracts';
import type { LogEntry } from '@deedgate/event-store';
import { decode } from '@deedgate/ledger';
import type { Projection } from '@deedgate/projections';
import { addLeaf, applyTo, applyUndo, newRow } from './action-row';
import { ACTIONS_SCHEMA, ActionWriter } from './action-table';
import { DRIFT_SCHEMA, DriftWriter } from './drift-table';
import { RUNS_SCHEMA, RunWriter } from './run-table';
import { VOTES_SCHEMA, VoteWriter } from './vote-table';

const SCHEMA = `
  CREATE TABLE unfinished_erasures (subject TEXT PRIMARY KEY);
  CREATE TABLE log (size INTEGER);
  INSERT INTO log VALUES (0);
`;

/** Nearly half of all events, and parsing is most of what a rebuild costs. */
const ROUTINE = new Set<string>([
  'observation.requested',
  'resource.observed',
  'effect.requested',
  'effect.started',
  'run.stepped',
  'limit.reserved',
  'turn.taken',
] satisfies LogEvent['type'][]);

/** Ids, keyed hashes and times. Answers are filled in from the streams, so erasure has nothing to purge here. */
export const trailProjection: Projection = {
  name: 'audit-trail',
  version: 4,
  schema: SCHEMA + ACTIONS_SCHEMA + RUNS_SCHEMA + DRIFT_SCHEMA + VOTES_SCHEMA,
  applier(db) {
    const actions = new ActionWriter(db);
    const runs = new RunWriter(db);
    const drift = new DriftWriter(db);
    const votes = new VoteWriter(db);
    const grow = db.prepare<[number], number>('UPDATE log SET size = size + ? RETURNING size').pluck();
    const beginErasure = db.prepare('INSERT OR IGNORE INTO unfinished_erasures VALUES (?)');
    const endErasure = db.prepare('DELETE FROM unfinished_erasures WHERE subject = ?');

    function onAction(event: LogEvent, leaf: number) {
      const row =
        event.type === 'action.requested'
          ? actions.create(event.stream, (seq) => newRow(seq, event, event.data))
          : actions.edit(event.stream);
      addLeaf(row, leaf);
      applyTo(row, event);
      if (row.undoes) applyUndo(actions.edit(actionStream(row.undoes)), row);
      runs.onAction(event, row);
      drift.onAction(event, row);
      votes.onAction(event, row);
    }

    function onOther(event: LogEvent) {
      runs.onOther(event);
      drift.onOther(event);
      if (event.type === 'user.erased') beginErasure.run(event.data.subject);
      if (event.type !== 'erasure.completed') return;
      endErasure.run(event.data.subject);
      // A prepared undo is sealed, and went with the key.
      for (const row of actions.editAll({ subject: event.data.subject })) {
        if (row.compensation === 'undoable' || row.compensation === 'undo_failed') row.compensation = 'not_undoable';
      }
    }

    return (entries) => {
      const firstIndex = (grow.get(entries.length) ?? 0) - entries.length;
      const latest = new Map<string, LogEntry>();
      for (const entry of entries) latest.set(entry.stream, entry);
      entries.forEach((entry, offset) => {
        const routine = ROUTINE.has(entry.type);
        if (!isActionStream(entry.stream)) return routine || onOther(decode(entry));
        // All that a routine event tells is a status, which the action's next event replaces.
        if (routine && latest.get(entry.stream) !== entry) addLeaf(actions.edit(entry.stream), firstIndex + offset);
        else onAction(decode(entry), firstIndex + offset);
      });
      actions.flush();
      runs.flush();
    };
  },
};
