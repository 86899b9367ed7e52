import { actionIdOf, isUnresolved } from '@deedgate/contracts';
import { decode } from '@deedgate/ledger';
import type { Projection } from '@deedgate/projections';

/**
 * The actions that a channel may have something to say about. It follows the log, so no crash loses a notice, and it
 * only wakes the courier, which reads the streams for itself. `wakes` tells the courier that more happened meanwhile.
 */
export const outboxOf = (channel: string): Projection => ({
  name: `notices-${channel}`,
  version: 1,
  schema: `
    CREATE TABLE outbox (id TEXT PRIMARY KEY, due_at INTEGER, wakes INTEGER, told INTEGER);
    CREATE INDEX due ON outbox (due_at) WHERE due_at NOT NULL;
  `,
  applier(db) {
    const add = db.prepare(`
      INSERT INTO outbox VALUES (:id, 0, 0, :told)
      ON CONFLICT DO UPDATE SET due_at = 0, wakes = wakes + 1, told = told OR :told`);
    const wake = db.prepare('UPDATE outbox SET due_at = 0, wakes = wakes + 1 WHERE id = ?');
    const dropUntold = db.prepare('DELETE FROM outbox WHERE id = ? AND NOT told');

    return (entries) => {
      for (const entry of entries) {
        const event = decode(entry);
        const isOwn = event.stream.startsWith(`notice-${channel}-`);
        if (isOwn && 'action' in event.data) add.run({ id: event.data.action, told: 1 });
        if (!event.progress) continue;
        const { roles, from, status } = event.progress;
        const id = actionIdOf(event.stream);
        // Only a late success leaves `failed`.
        if (roles || from === 'failed') add.run({ id, told: Number(from === 'failed') });
        else if (from && wake.run(id).changes > 0 && !isUnresolved(status)) dropUntold.run(id);
      }
    };
  },
});
