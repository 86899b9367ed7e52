import type { Admin, Consumer, Kafka } from 'kafkajs';
import { z } from 'zod';
import { persist } from '../persist';
import type { Lease } from '../port';
import { type GroupContext, GroupMember } from './group-member';
import { LEASE_TOPIC } from './topic-keeper';

const Position = z.object({ position: z.string(), eventId: z.string() });
type Position = z.infer<typeof Position>;

interface Term {
  over: AbortController;
  saved?: Position;
}

/**
 * The lease belongs to the group member that is assigned the lease topic's one partition. The position is the metadata
 * of that partition's committed offset: Kafka replicates it, and refuses it from a member that has lost its place.
 */
export class Leadership {
  private readonly member: GroupMember;
  /** Of both the topic and the group. */
  private readonly name: string;
  private term: Term | undefined;
  private working = Promise.resolve();
  private closed = false;

  constructor(
    private readonly context: GroupContext,
    private readonly work: (lease: Lease) => Promise<void>,
  ) {
    const name = (this.name = context.settings.prefix + LEASE_TOPIC);
    this.member = new GroupMember(context, {
      group: name,
      topics: [name],
      assigned: (partitions, session) => this.assigned(partitions[name]?.includes(0) ?? false, session),
      rebalancing: () => this.term?.over.abort(),
      lost: () => this.endTerm(),
      progress: () =>
        this.term?.saved ? [{ topic: name, partition: 0, offset: '0', metadata: JSON.stringify(this.term.saved) }] : [],
    });
  }

  trouble(): string | undefined {
    return this.member.trouble.now;
  }

  private assigned(leads: boolean, { kafka, consumer }: { kafka: Kafka; consumer: Consumer }): void {
    // There is nothing to fetch, and a fetch that fell out of range would reset the offset with its metadata.
    consumer.pause([{ topic: this.name }]);
    this.endTerm();
    if (!leads || this.closed) return;
    const term = (this.term = { over: new AbortController() });
    const failed = (err: unknown) => this.context.log.error({ err }, 'The relay failed, and will start again');
    this.working = this.working.then(() => persist(() => this.serve(term, kafka), term.over.signal, failed));
  }

  private endTerm(): void {
    this.term?.over.abort();
    this.term = undefined;
  }

  private async serve(term: Term, kafka: Kafka): Promise<void> {
    const from = term.saved ?? (await this.lastSaved(kafka.admin()));
    const { signal } = term.over;
    if (signal.aborted) return;
    const save = (position: string, eventId: string) => {
      term.saved = { position, eventId };
      this.member.commitSoon();
    };
    await this.work({ from, save, signal });
  }

  private async lastSaved(admin: Admin): Promise<Lease['from']> {
    try {
      await admin.connect();
      const [offsets] = await admin.fetchOffsets({ groupId: this.name, topics: [this.name] });
      const metadata = offsets?.partitions.find(({ partition }) => partition === 0)?.metadata;
      // Resetting the group's offsets with Kafka's tools empties the metadata, and so replays the log.
      return metadata ? Position.parse(JSON.parse(metadata)) : 'start';
    } finally {
      await admin.disconnect();
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    this.term?.over.abort();
    await this.working;
    await this.member.leave();
  }
}
