import type { KafkaMessage, TopicPartitionOffset } from 'kafkajs';
import { setMaxListeners } from 'node:events';

/** Fetching pauses above this. A record counts as at least 4 KiB, which also bounds their number. */
const MAX_BYTES = 16 * 1024 * 1024;
const MIN_RECORD_BYTES = 4096;

export interface Fetched {
  topic: string;
  partition: number;
  record: KafkaMessage;
}

/** Gives true once the record is dealt with, or false if `revoked` aborts before that. Never rejects. */
type Handle = (fetched: Fetched, revoked: AbortSignal) => Promise<boolean>;

interface Partition {
  topic: string;
  partition: number;
  revoked: AbortController;
  unfinished: Set<KafkaMessage>;
  lastFetched?: KafkaMessage;
}

/** The first offset that is not dealt with. Records can be fetched twice, so the oldest need not be the lowest. */
function firstOpenOffset(unfinished: Set<KafkaMessage>, lastFetched: KafkaMessage): string {
  let lowest = BigInt(lastFetched.offset) + 1n;
  for (const { offset } of unfinished) if (BigInt(offset) < lowest) lowest = BigInt(offset);
  return String(lowest);
}

/**
 * The records that are fetched but not yet dealt with. Those with one key take turns and all others run side by side,
 * so a slow or failing record holds up its own key and its partition's committed offset, and nothing else.
 */
export class Backlog {
  private readonly partitions = new Map<string, Partition>();
  private readonly lastOfKey = new Map<string, Promise<void>>();
  private readonly tasks = new Set<Promise<void>>();
  private bytes = 0;
  private onRoom: (() => void) | undefined;
  private stopped = false;

  constructor(
    private readonly handle: Handle,
    private readonly progressed: () => void,
  ) {}

  /** Gives up on the records of every other partition: their next owner gets them again. */
  assign(assignment: Record<string, number[]>): void {
    for (const [name, { topic, partition, revoked, unfinished }] of this.partitions) {
      // An idle partition starts afresh even if it is kept, since its topic may have been deleted and made again.
      if (unfinished.size > 0 && assignment[topic]?.includes(partition)) continue;
      revoked.abort();
      this.partitions.delete(name);
    }
    for (const [topic, partitions] of Object.entries(assignment)) {
      for (const partition of partitions) {
        const name = `${topic}/${partition}`;
        if (this.partitions.has(name)) continue;
        const revoked = new AbortController();
        setMaxListeners(0, revoked.signal);
        this.partitions.set(name, { topic, partition, revoked, unfinished: new Set() });
      }
    }
  }

  /** Starts on a record, unless there is no room for it. */
  offer(fetched: Fetched): boolean {
    const { topic, partition, record } = fetched;
    const owned = this.partitions.get(`${topic}/${partition}`);
    if (!owned || this.stopped) return true;
    if (this.bytes >= MAX_BYTES) return false;
    const size = Math.max((record.key?.length ?? 0) + (record.value?.length ?? 0), MIN_RECORD_BYTES);
    this.bytes += size;
    owned.unfinished.add(record);
    owned.lastFetched = record;

    const key = record.key?.length ? `${topic}/${record.key.toString('latin1')}` : undefined;
    const { signal } = owned.revoked;
    const turn = (key && this.lastOfKey.get(key)) || Promise.resolve();
    const task: Promise<void> = turn.then(async () => {
      if (await this.handle(fetched, signal)) owned.unfinished.delete(record);
      if (key && this.lastOfKey.get(key) === task) this.lastOfKey.delete(key);
      this.tasks.delete(task);
      this.bytes -= size;
      if (this.bytes < MAX_BYTES / 2) this.onRoom?.();
      this.progressed();
    });
    this.tasks.add(task);
    if (key) this.lastOfKey.set(key, task);
    return true;
  }

  /** Resolves when half of the room is free again, or after a time. */
  room(withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, withinMs);
      this.onRoom = () => {
        this.onRoom = undefined;
        clearTimeout(timer);
        resolve();
      };
    });
  }

  offsets(): TopicPartitionOffset[] {
    return [...this.partitions.values()].flatMap(({ topic, partition, unfinished, lastFetched }) =>
      lastFetched ? { topic, partition, offset: firstOpenOffset(unfinished, lastFetched) } : [],
    );
  }

  /** Starts nothing more, and waits for the handlers that run. */
  async stop(): Promise<void> {
    this.stopped = true;
    for (const { revoked } of this.partitions.values()) revoked.abort();
    await Promise.all(this.tasks);
  }
}
