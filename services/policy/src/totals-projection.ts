import { actionIdOf, isUnresolved } from '@deedgate/contracts';
import { decode } from '@deedgate/ledger';
import type { Projection } from '@deedgate/projections';
import { inMillionths } from '@deedgate/rules';

/**
 * The running total of each limit. A reservation counts while its action is open or `unknown`, and for the limit's
 * window after it succeeds. It is `confirmed` once its action is seen to move on after it. Only a later round can lower
 * it, so that a replica which is behind, on the action or on the rules, frees nothing. When a person says that an effect
 * failed, its amount is only set aside, since it may yet turn out to have succeeded.
 */
export const totalsProjection: Projection = {
  name: 'limits',
  version: 2,
  schema: `
    CREATE TABLE reservations (
      action TEXT, stream TEXT, round INTEGER, amount INTEGER, window_ms INTEGER, confirmed INTEGER, counts_until INTEGER,
      set_aside INTEGER, PRIMARY KEY (action, stream)
    ) WITHOUT ROWID;
    CREATE INDEX lapsing ON reservations (counts_until) WHERE counts_until NOT NULL;
    CREATE INDEX unconfirmed ON reservations (stream) WHERE NOT confirmed;
    CREATE TABLE totals (stream TEXT PRIMARY KEY, total INTEGER) WITHOUT ROWID;
    CREATE TRIGGER added AFTER INSERT ON reservations BEGIN
      INSERT INTO totals VALUES (new.stream, new.amount) ON CONFLICT DO UPDATE SET total = total + new.amount;
    END;
    CREATE TRIGGER changed AFTER UPDATE OF amount ON reservations BEGIN
      UPDATE totals SET total = total + new.amount - old.amount WHERE stream = new.stream;
    END;
    CREATE TRIGGER lapsed AFTER DELETE ON reservations BEGIN
      UPDATE totals SET total = total - old.amount WHERE stream = old.stream;
    END;
  `,
  applier(db) {
    const reserve = db.prepare(`
      INSERT INTO reservations VALUES (:action, :stream, :round, :amount, :window_ms, FALSE, NULL, NULL)
      ON CONFLICT DO UPDATE SET round = :round, amount = :amount
      WHERE (:round, :amount) > (round, amount) AND counts_until IS NULL AND set_aside IS NULL`);
    const confirm = db.prepare('UPDATE reservations SET confirmed = TRUE WHERE action = ? AND NOT confirmed');
    const startWindow = db.prepare(`
      UPDATE reservations SET confirmed = TRUE, counts_until = ? + window_ms, amount = coalesce(set_aside, amount)
      WHERE action = ? AND counts_until IS NULL`);
    const setAside = db.prepare(
      'UPDATE reservations SET confirmed = TRUE, set_aside = amount, amount = 0 WHERE action = ? AND set_aside IS NULL',
    );
    const release = db.prepare(
      'DELETE FROM reservations WHERE action = ? AND counts_until IS NULL AND set_aside IS NULL',
    );
    const anyReserved = db.prepare('SELECT 1 FROM reservations LIMIT 1');

    return (entries) => {
      let watching = anyReserved.get() !== undefined;
      for (const entry of entries) {
        const event = decode(entry);
        if (event.type === 'limit.reserved') {
          const { action, round, amount, window_ms } = event.data;
          reserve.run({ action, stream: event.stream, round, amount: inMillionths(amount), window_ms });
          watching = true;
        }
        const status = watching ? event.progress?.status : undefined;
        if (!status) continue;
        const action = actionIdOf(event.stream);
        if (status === 'succeeded') startWindow.run(Date.parse(event.occurred_at), action);
        else if (status === 'failed' && event.progress?.from === 'unknown') setAside.run(action);
        else if (!isUnresolved(status)) release.run(action);
        else if (event.type !== 'action.requested' && event.type !== 'effect.started') confirm.run(action);
      }
    };
  },
};
