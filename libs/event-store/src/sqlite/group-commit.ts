import type { EventStore } from '../port';
import { whenUnlocked } from './busy';
import type { Append, Commit, StreamTable } from './stream-table';

interface Waiting extends Append {
  resolve: (landed: boolean) => void;
  reject: (error: unknown) => void;
}

/** Gathers the appends of one event-loop turn, and those that come while the lock is awaited, into one transaction. */
export class GroupCommit {
  private waiting: Waiting[] = [];
  private last?: Promise<boolean>;
  private flushed = Promise.resolve();

  constructor(
    private readonly streams: StreamTable,
    private readonly onCommit: (commit: Commit) => void,
  ) {}

  readonly append: EventStore['append'] = (stream, expectedRevision, events, after) => {
    const follows = after !== undefined;
    if (follows && (after !== this.last || this.waiting.length === 0))
      return after.then((landed) => landed && this.append(stream, expectedRevision, events));
    return (this.last = new Promise((resolve, reject) => {
      if (this.waiting.push({ stream, expectedRevision, events, follows, resolve, reject }) > 1) return;
      this.flushed = new Promise((done) => setImmediate(() => done(this.flush())));
    }));
  };

  /** Resolves when each append made so far has its answer. */
  settled(): Promise<void> {
    return this.flushed;
  }

  private async flush(): Promise<void> {
    const group = this.waiting;
    try {
      await whenUnlocked(() => {
        const commit = this.streams.commit(group);
        this.waiting = [];
        if (commit.end > commit.start) this.onCommit(commit);
        group.forEach(({ resolve }, index) => resolve(commit.outcomes[index] === true));
      });
    } catch (error) {
      if (this.waiting === group) this.waiting = [];
      for (const { reject } of group) reject(error);
    }
  }
}
