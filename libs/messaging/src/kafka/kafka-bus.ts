import type { Service } from '@deedgate/contracts';
import { kafkaSettings } from '@deedgate/kafka-client';
import type { CustomTransportStrategy } from '@nestjs/microservices';
import type { Logger } from 'pino';
import type { Bus, Lease, Message } from '../port';
import { surviveUnreadableBatches } from './codecs';
import type { GroupContext } from './group-member';
import { Leadership } from './leadership';
import { Publisher } from './publisher';
import { ServiceConsumer } from './service-consumer';
import { TopicKeeper } from './topic-keeper';

export class KafkaBus implements Bus {
  readonly isLocal = false;
  private readonly closing = new AbortController();
  private readonly topics: TopicKeeper;
  private readonly publisher: Publisher;
  private readonly context: GroupContext;
  private readonly members: (ServiceConsumer | Leadership)[] = [];

  constructor(env: NodeJS.ProcessEnv, log: Logger) {
    const settings = kafkaSettings(env);
    surviveUnreadableBatches();
    this.topics = new TopicKeeper(settings, log, this.closing.signal);
    this.publisher = new Publisher(settings);
    this.context = { settings, log, topicsReady: this.topics.ready };
  }

  publish(messages: Message[]): Promise<void> {
    return this.publisher.publish(messages);
  }

  strategyFor(service: Service): CustomTransportStrategy {
    const consumer = new ServiceConsumer(service, this.context, this.publisher);
    this.members.push(consumer);
    return consumer;
  }

  lead(work: (lease: Lease) => Promise<void>): Promise<void> {
    if (!this.closing.signal.aborted) this.members.push(new Leadership(this.context, work));
    return Promise.resolve();
  }

  trouble(): string | undefined {
    if (this.closing.signal.aborted) return 'The bus is closed';
    return this.topics.trouble.now ?? [...this.members, this.publisher].map((part) => part.trouble()).find(Boolean);
  }

  async close(): Promise<void> {
    this.closing.abort();
    // Handlers and the relay may publish until they end.
    await Promise.all(this.members.map((member) => member.close()));
    this.publisher.close();
  }
}
