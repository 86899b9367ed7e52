import { InjectedFault } from './faults';

const SLOWEST_MS = 8000;
const positionOf = (index) => String(index).padStart(6, '0');
const indexAfter = (position) => (position === undefined ? 0 : Number(position) + 1);

/** A stand-in for the event store, which keeps the port's promises and takes every liberty that it leaves. */
export class Store {
  /** Each entry also has `at`: the true time at which it landed. */
  readonly log = [];
  readonly streams = new Map();
  private followers = [];

  constructor(private readonly sim) {}

  /** Starts from the gate's key and its first rulebook. The same entry serves each schedule, and is decoded once. */
  seed([key, rulebook]) {
    this.log.push(Object.assign(rulebook, { position: positionOf(0), at: this.sim.scheduler.now }));
    this.streams.set(key.stream, [key]).set(rulebook.stream, [rulebook]);
    this.sim.landed(rulebook);
  }

  portFor(replica) {
    const ask = (look) => this.ask(replica, look);
    return {
      append: async (stream, expected, events, after) =>
        (!after || (await after)) && this.append(replica, stream, expected, events),
      read: (stream, from = 0) => ask(() => this.streams.get(stream)?.slice(from) ?? []),
      readLast: (stream) => ask(() => this.streams.get(stream)?.at(-1)),
      entryAt: (position) => ask(() => this.log[Number(position)]),
      head: () => ask(() => this.log.at(-1)?.position),
      follow: (after, handle, signal) => this.follow(replica, after, handle, signal),
    };
  }

  /** The answer is as old as the question, or as fresh as the reply. */
  private ask(replica, look) {
    const { scheduler, faults, dice } = this.sim;
    return new Promise((resolve, reject) => {
      const early = dice.chance(0.5) && { answer: look() };
      scheduler.after(faults.delay('store is slow', SLOWEST_MS), replica, () => {
        if (faults.strikes('read fails')) reject(new InjectedFault('read fails'));
        else resolve(early ? early.answer : look());
      });
    });
  }

  /** An append that is on its way lands even if its writer has died. */
  private append(replica, stream, expected, events) {
    const { scheduler, faults, dice } = this.sim;
    const land = () => this.land(replica, stream, expected, events);
    return new Promise((resolve, reject) => {
      const reply = (run) => scheduler.after(faults.delay('store is slow', SLOWEST_MS), replica, run);
      const fail = () => reply(() => reject(new InjectedFault('append fails')));
      scheduler.after(faults.delay('store is slow', SLOWEST_MS), undefined, () => {
        if (faults.strikes('append fails')) return fail();
        if (faults.strikes('append lands after reporting failure')) {
          scheduler.after(dice.spread(5, SLOWEST_MS), undefined, land);
          return fail();
        }
        const landed = land();
        if (landed && faults.strikes('append lands but reports failure')) fail();
        else reply(() => resolve(landed));
      });
    });
  }

  private land(writer, stream, expected, events) {
    const stored = this.streams.get(stream) ?? [];
    if (stored[expected + 1]?.id === events[0].id) return true;
    if (stored.length !== expected + 1) {
      this.sim.note('path', 'append loses a race');
      return false;
    }
    this.streams.set(stream, stored);
    const inLog = !stream.startsWith('key-');
    for (const { id, type, body } of events) {
      const position = positionOf(this.log.length);
      const entry = { id, type, body, stream, revision: stored.length, position, at: this.sim.scheduler.now };
      stored.push(entry);
      if (!inLog) continue;
      this.log.push(entry);
      this.sim.landed(entry, writer);
    }
    if (!inLog) return true;
    this.followers = this.followers.filter(({ replica, signal }) => !replica.dead && !signal.aborted);
    for (const follower of this.followers) this.feed(follower);
    writer.afterAppend();
    return true;
  }

  private follow(replica, after, handle, signal) {
    return new Promise((_, reject) => {
      const follower = { replica, next: indexAfter(after), handle, signal, reject, busy: false };
      this.followers.push(follower);
      this.feed(follower);
    });
  }

  private feed(follower) {
    const { scheduler, faults, dice } = this.sim;
    if (follower.busy || follower.next === this.log.length) return;
    follower.busy = true;
    scheduler.after(faults.delay('follower lags', 15_000), follower.replica, () => {
      if (follower.signal.aborted) return;
      const behind = this.log.length - follower.next;
      const size = behind > 1 && faults.strikes('batch splits an append') ? dice.between(1, behind - 1) : behind;
      const handled = follower.handle(this.log.slice(follower.next, (follower.next += size)));
      const goOn = () => {
        follower.busy = false;
        this.feed(follower);
      };
      if (handled) handled.then(goOn, follower.reject);
      else goOn();
    });
  }
}
