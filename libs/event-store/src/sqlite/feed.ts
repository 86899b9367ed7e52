import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EventStore, LogEntry } from '../port';
import { BATCH } from '../streams';
import { whenUnlocked } from './busy';
import type { Doorbell } from './doorbell';
import { toRowNumber, type LogTable } from './log-table';
import type { Commit } from './stream-table';

interface Follower {
  /** The last row that it has been handed. */
  cursor: number;
  wake?: () => void;
}

/**
 * Hands the log to this process's followers. The newest entries wait in memory, so that followers who keep up cost no
 * query and get the same objects. The others read the table.
 */
export class Feed {
  private readonly followers = new Set<Follower>();
  /** Every log entry after row `start`, up to row `through`. */
  private recent: LogEntry[] = [];
  private characters = 0;
  private start = 0;
  private through = 0;
  /** The last row known to exist. */
  private end = 0;
  /** Followers that catch up side by side, as in a rebuild, share each read. */
  private lastRead?: { after: number; entries: LogEntry[] };
  private closed = false;
  private stopListening?: () => void;

  constructor(
    private readonly log: LogTable,
    private readonly doorbell: Doorbell,
    private readonly onTrouble: (error: Error) => void,
  ) {}

  committed({ entries, start, end }: Commit): void {
    // The writers go first, and what they and the followers append next then shares a commit.
    setImmediate(this.announce);
    if (this.followers.size === 0) return;
    if (start === this.through) this.keep(entries, start, end);
    this.end = end;
  }

  follow: EventStore['follow'] = async (after, handle, signal) => {
    const follower: Follower = { cursor: toRowNumber(after) };
    if (this.closed) return;
    const wake = () => follower.wake?.();
    signal.addEventListener('abort', wake);
    this.followers.add(follower);
    this.stopListening ??= this.doorbell.listen(this.look);
    this.look();
    try {
      // The caller gets its promise before its first batch.
      await Promise.resolve();
      while (!signal.aborted && !this.closed) {
        if (follower.cursor >= this.end) {
          await new Promise<void>((resolve) => (follower.wake = resolve));
          continue;
        }
        const entries = this.takeRecent(follower) ?? (await whenUnlocked(() => this.takeStored(follower)));
        if (entries.length > 0 && !signal.aborted) await handle(entries);
        // A long catch-up must not starve the event loop.
        if (follower.cursor < this.end) await nextTurn();
      }
    } finally {
      signal.removeEventListener('abort', wake);
      this.followers.delete(follower);
      if (this.followers.size === 0) this.rest();
    }
  };

  close(): void {
    this.closed = true;
    this.rest();
    this.wakeAll();
  }

  private takeRecent(follower: Follower): LogEntry[] | undefined {
    if (follower.cursor < this.start || follower.cursor >= this.through) return undefined;
    const first = this.countUpTo(follower.cursor);
    const entries = this.recent.slice(first, first + BATCH.entries);
    follower.cursor = first + entries.length < this.recent.length ? Number(entries.at(-1)?.position) : this.through;
    return entries;
  }

  private takeStored(follower: Follower): LogEntry[] {
    if (this.closed) return [];
    const { cursor } = follower;
    const entries = this.lastRead?.after === cursor ? this.lastRead.entries : this.log.batchAfter(cursor);
    this.lastRead = entries.length > 0 ? { after: cursor, entries } : undefined;
    const last = entries.at(-1);
    follower.cursor = last ? Number(last.position) : this.end;
    this.end = Math.max(this.end, follower.cursor);
    if (cursor <= this.through && follower.cursor > this.through) {
      this.keep(
        entries.filter(({ position }) => Number(position) > this.through),
        this.through,
        follower.cursor,
      );
    } else if (cursor > this.through) this.keep(entries, cursor, follower.cursor);
    return entries;
  }

  private keep(entries: LogEntry[], start: number, through: number): void {
    if (start !== this.through) this.forget(start);
    let slowest = start;
    for (const { cursor } of this.followers) if (cursor >= this.start && cursor < slowest) slowest = cursor;
    let unneeded = this.countUpTo(slowest);
    for (const entry of entries) {
      this.recent.push(entry);
      this.characters += entry.body.length;
    }
    this.through = through;
    let dropped = 0;
    for (const entry of this.recent) {
      if (unneeded-- <= 0 && this.characters <= BATCH.characters) break;
      this.characters -= entry.body.length;
      this.start = Number(entry.position);
      dropped++;
    }
    this.recent.splice(0, dropped);
  }

  /** How many of the recent entries lie at or before a row. Only key rows make that less than the distance. */
  private countUpTo(row: number): number {
    let count = Math.min(row - this.start, this.recent.length);
    while (count > 0 && Number(this.recent[count - 1]?.position) > row) count--;
    return count;
  }

  private forget(start: number): void {
    this.recent = [];
    this.characters = 0;
    this.start = this.through = start;
  }

  private rest(): void {
    this.stopListening?.();
    this.stopListening = undefined;
    this.forget(0);
  }

  private readonly look = (): void => {
    whenUnlocked(() => {
      const end = this.closed ? 0 : this.log.end();
      if (end <= this.end) return;
      this.end = end;
      this.wakeAll();
    }).catch(this.onTrouble);
  };

  private readonly announce = (): void => {
    if (!this.closed) this.doorbell.ring();
    this.wakeAll();
  };

  private wakeAll(): void {
    for (const follower of this.followers) follower.wake?.();
  }
}
