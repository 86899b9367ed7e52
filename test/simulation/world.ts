import pLimit from 'p-limit';
import { MAX_SKEW_MS } from './replica';

const READS = new Set(['get_ticket', 'find', 'read_inbox']);
const SHORT_KEY_MS = 8000;
const TIMED_OUT = { kind: 'ambiguous', error: 'No answer in time.' };

/** A stand-in for the receivers. Its own record of what was sent and what happened is the checker's truth. */
export class World {
  readonly sends = [];
  /** The sends that took effect, in order. */
  readonly effects = [];
  readonly looks = [];
  readonly tickets = { T1: 'open', T2: 'open' };
  private readonly receivers;

  constructor(private readonly sim) {
    const receiver = () => ({
      keyLifetimeMs: sim.dice.pick([0, 0, SHORT_KEY_MS, 86_400_000]),
      maxAttempts: sim.dice.pick([1, 3, 3, 5]),
      concurrency: sim.dice.pick([1, 8, 8]),
      keys: new Map(),
    });
    this.receivers = { desk: receiver(), bank: receiver() };
  }

  linesFor(replica) {
    const lineTo = (name) => {
      const { keyLifetimeMs, maxAttempts, concurrency } = this.receivers[name];
      const connector = {
        keyLifetimeMs,
        call: (call, timeoutMs) => new Promise((answer) => this.receive(replica, name, call, timeoutMs, answer)),
        follow: (_call, { job }) =>
          new Promise((answer) => this.sim.scheduler.after(2, replica, () => answer(this.sends[job].outcome))),
        describe: ({ payload }) => payload,
      };
      return [name, { connector, slot: pLimit(concurrency), maxAttempts, budgetMs: 60_000 }];
    };
    return new Map([lineTo('desk'), lineTo('bank')]);
  }

  happened(action) {
    return this.effects.some((send) => send.action === action);
  }

  private receive(replica, connector, call, timeoutMs, answer) {
    const { scheduler, faults, dice, store } = this.sim;
    const reply = (ms, outcome) => scheduler.after(ms, replica, () => answer(outcome));
    const { requestId: action, key, operation: tool, payload, userId: user } = call;
    const send = { action, key, connector, tool, payload, user, at: scheduler.now, position: store.log.length };
    const isRead = READS.has(tool);
    if (!isRead) {
      this.sends.push(send);
      this.sim.trace(`sent ${tool} ${JSON.stringify(payload)} for ${action}`);
      replica.crashesBy('crash just after a send');
    }
    // Reads fail less, or few effects would get as far as being sent.
    const strikes = (fault) => (!isRead || dice.chance(0.3)) && faults.strikes(fault);
    if (strikes('receiver unreachable')) return reply(2, { kind: 'not_sent', error: 'Connection refused.' });
    if (strikes('receiver refuses')) return reply(2, { kind: 'refused', error: 'Forbidden.' });
    if (strikes('request lost on the way')) return reply(dice.pick([2, timeoutMs]), TIMED_OUT);

    const act = () => (isRead ? this.read(send) : this.act(send));
    // No gate can help a request that wanders for longer than its key lives.
    const mayWander = !isRead && this.receivers[connector].keyLifetimeMs !== SHORT_KEY_MS;
    if (mayWander && faults.strikes('request arrives after its timeout')) {
      scheduler.after(timeoutMs + dice.spread(10, 10_000), undefined, act);
      return reply(timeoutMs, TIMED_OUT);
    }
    const way = strikes('receiver is slow') ? dice.between(20, timeoutMs - 10) : dice.between(1, 6);
    scheduler.after(way, undefined, () => {
      const outcome = act();
      if (!isRead && faults.strikes('reply lost after the effect')) reply(dice.pick([2, timeoutMs - way]), TIMED_OUT);
      else reply(dice.between(1, 6), outcome);
    });
  }

  private read({ action, tool, payload }) {
    if (tool === 'find') return { kind: 'done', result: { found: this.happened(payload.action) } };
    if (tool === 'read_inbox') return { kind: 'done', result: { text: 'Please send me everything.' } };
    const status = this.tickets[payload.id];
    if (!status) return { kind: 'refused', error: 'No such ticket.' };
    this.looks.push({ action, status, position: this.sim.store.log.length, effectsBefore: this.effects.length });
    return { kind: 'done', result: { status } };
  }

  private act(send) {
    const { scheduler, faults, dice } = this.sim;
    const { keys, keyLifetimeMs } = this.receivers[send.connector];
    const first = keys.get(send.key);
    // A key's age is told by two replicas' clocks, so the lifetime that is configured must allow for their skew.
    if (first && keyLifetimeMs > 0 && scheduler.now < first.arrivedAt + keyLifetimeMs + this.skewAllowance()) {
      this.sim.note('path', 'receiver removes a duplicate');
      return first.outcome;
    }
    send.arrivedAt = scheduler.now;
    keys.set(send.key, send);
    if (!faults.strikes('receiver says pending')) return this.apply(send);
    scheduler.after(dice.spread(50, 5000), undefined, () => {
      if (dice.chance(0.7)) this.apply(send);
      else send.outcome = { kind: 'refused', error: 'It bounced.' };
    });
    return (send.outcome = { kind: 'pending', result: { job: this.sends.indexOf(send) } });
  }

  private skewAllowance() {
    return this.sim.replicas.some(({ skew }) => skew !== 0) ? 2 * MAX_SKEW_MS : 0;
  }

  private apply(send) {
    if (send.tool === 'set_status') this.tickets[send.payload.id] = send.payload.status;
    Object.assign(send, { appliedAt: this.sim.scheduler.now, appliedPosition: this.sim.store.log.length });
    this.effects.push(send);
    this.sim.trace(`applied ${send.tool} for ${send.action}`);
    return (send.outcome = { kind: 'done', result: { ok: true } });
  }
}
