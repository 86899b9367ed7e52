import { isOpen } from '@deedgate/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { unique } from '../support/callers';

const PATIENCE_MS = 300_000;

/** What a careful caller does: sends the same request again until the gate answers it. */
async function insist(send) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(250)) {
    const reply = await send().catch((error) => ({ error }));
    if (reply.http < 500) return reply;
    if (Date.now() > deadline) throw new Error(`The gate never answered: ${reply.error ?? reply.detail}`);
  }
}

const KINDS = {
  /** Policy approves these. */
  tag: (name) => ['add_tag', { tag: name }],
  ticket: (name) => ['update_ticket_status', { id: name, status: 'pending' }],
  /** A person approves and releases this, and rejects the other. */
  approved: (name) => ['refund', { amount: 1, name }],
  rejected: (name) => ['refund', { amount: 2, name }],
  denied: (name) => ['update_ticket_status', { id: name, status: 'lost' }],
};

/**
 * Agents and a reviewer who keep working, at a bounded rate, through whatever is done to the gate. `gate` has the
 * callers and the `receiver`. `finish` then holds the receiver's record against what they were told.
 */
export function startTraffic(gate, { callers = 5, pauseMs = 200 } = {}) {
  const sent = [];
  let going = true;

  async function decide(entry) {
    let action = entry.action;
    while (action.status === 'received') {
      await sleep(100);
      action = await insist(() => gate.look(entry.action));
    }
    entry.askedAt = Date.now();
    const vote = () =>
      entry.kind === 'approved' ? gate.approve(action, { release: true, wait: 0 }) : gate.reject(action);
    await insist(vote);
  }

  async function caller(first) {
    for (let n = first; going; n++, await sleep(pauseMs)) {
      const kind = Object.keys(KINDS)[n % 5];
      const name = unique(kind) + n;
      const more = { idempotency_key: name, wait: n % 2, ...(kind !== 'ticket' && { user_id: `user-${n % 200}` }) };
      const { id, status, digest } = await insist(() => gate.submit(...KINDS[kind](name), more));
      const entry = { kind, name, action: { id, status, digest } };
      sent.push(entry);
      if (kind === 'approved' || kind === 'rejected') await decide(entry);
    }
  }
  const working = Promise.all(Array.from({ length: callers }, (_, n) => caller(n)));
  working.catch(() => undefined); // `finish` reports it.

  async function faultOf({ kind, action, askedAt }, deliveries) {
    let now;
    for (const deadline = Date.now() + PATIENCE_MS; !now || (isOpen(now.status) && Date.now() < deadline);) {
      now = await insist(() => gate.settled(action));
    }
    if (now.http === 404) return 'lost';
    if (isOpen(now.status)) return 'stuck';
    if (deliveries.length > 1) return 'duplicate';
    if (kind === 'rejected' || kind === 'denied')
      return deliveries.length > 0 ? 'unapproved' : now.status === kind ? kind : 'lost';
    if (deliveries[0]?.at < askedAt) return 'unapproved';
    // A look at the ticket that a paused process slept through times out, which denies.
    const truthful = now.status === 'unknown' || (now.status === 'succeeded') === (deliveries.length === 1);
    return truthful ? now.status : 'untruthful';
  }

  return {
    sent,
    /** Gives the count of each outcome, having checked that none breaks a promise. */
    async finish() {
      going = false;
      await working;
      const limit = pLimit(16);
      await Promise.all(sent.map(({ action }) => limit(() => insist(() => gate.settled(action)))));
      const effects = new Map();
      for (const delivery of gate.receiver.deliveries.filter(({ tool }) => tool !== 'get_ticket')) {
        const name = delivery.payload.tag ?? delivery.payload.id ?? delivery.payload.name;
        effects.set(name, [...(effects.get(name) ?? []), delivery]);
      }
      const counts = {};
      for (const outcome of await Promise.all(
        sent.map((entry) => limit(faultOf, entry, effects.get(entry.name) ?? [])),
      )) {
        counts[outcome] = (counts[outcome] ?? 0) + 1;
      }
      const broken = ['lost', 'stuck', 'duplicate', 'unapproved', 'untruthful'].filter((fault) => counts[fault]);
      expect({ broken, counts }).toMatchObject({ broken: [], counts: { succeeded: expect.any(Number) } });
      return { actions: sent.length, ...counts };
    },
  };
}

export const report = (title, figures) => process.stderr.write(`${title}: ${JSON.stringify(figures)}\n`);
