import { type DeadLetter, type Service, timestamp, type Topic, TOPICS } from '@deedgate/contracts';
import { type MessageHandler, ServerKafka } from '@nestjs/microservices';
import type { EachBatchPayload } from 'kafkajs';
import pLimit from 'p-limit';
import { runHandler, transportIdOf } from '../consumes';
import { persist } from '../persist';
import { Backlog, type Fetched } from './backlog';
import { type GroupContext, GroupMember } from './group-member';
import type { Publisher } from './publisher';
import { fromRecord, whyUnusable } from './records';

/** Enough for handlers to share the store's group commits. */
const HANDLERS_AT_ONCE = 256;
const HEARTBEAT_WHILE_FULL_MS = 500;
const LOG_FAILURES_EVERY_MS = 1000;

interface Route {
  topic: Topic;
  handler: MessageHandler;
}

/**
 * One service's consumer group. It replaces how `ServerKafka` listens, which handles one message at a time, fails if
 * the broker is away at start, and stays down after some errors.
 */
export class ServiceConsumer extends ServerKafka {
  private readonly routes = new Map<string, Route>();
  private readonly limit = pLimit(HANDLERS_AT_ONCE);
  private readonly backlog = new Backlog(
    (fetched, revoked) => this.settle(fetched, revoked),
    () => this.member?.commitSoon(),
  );
  private member: GroupMember | undefined;
  private listening = false;
  private closed: Promise<void> | undefined;
  private quietUntil = 0;

  constructor(
    private readonly service: Service,
    private readonly context: GroupContext,
    private readonly publisher: Publisher,
  ) {
    super({ postfixId: '', consumer: { groupId: context.settings.prefix + service } });
    this.setTransportId(transportIdOf(service));
  }

  /** Does not wait for the broker: `trouble` tells when the group is joined. */
  override listen(started: () => void): Promise<void> {
    for (const topic of TOPICS) {
      const handler = this.getHandlerByPattern(topic);
      if (handler) this.routes.set(this.context.settings.prefix + topic, { topic, handler });
    }
    if (this.routes.size > 0 && !this.closed) {
      this.member = new GroupMember(this.context, {
        group: this.groupId,
        topics: [...this.routes.keys()],
        eachBatch: (payload) => this.take(payload),
        assigned: (partitions) => this.backlog.assign(partitions),
        lost: () => this.backlog.assign({}),
        progress: () => this.backlog.offsets(),
      });
    }
    this.listening = true;
    started();
    return Promise.resolve();
  }

  trouble(): string | undefined {
    return this.listening ? this.member?.trouble.now : `The ${this.service} service is not listening`;
  }

  /** Returns while the handlers still run, so that fetches and heartbeats go on. The backlog decides what to commit. */
  private async take(payload: EachBatchPayload): Promise<void> {
    const { topic, partition, messages } = payload.batch;
    for (const record of messages) {
      while (!this.backlog.offer({ topic, partition, record })) {
        if (!payload.isRunning()) return;
        await this.backlog.room(HEARTBEAT_WHILE_FULL_MS);
        await payload.heartbeat();
      }
    }
    payload.resolveOffset(payload.batch.lastOffset());
  }

  private async settle(fetched: Fetched, revoked: AbortSignal): Promise<boolean> {
    const route = this.routes.get(fetched.topic);
    let settled = false;
    const attempt = async () => {
      if (!route || revoked.aborted) return;
      try {
        await runHandler(route.handler, fromRecord(route.topic, fetched.record));
      } catch (error) {
        const reason = whyUnusable(error);
        if (reason === undefined) throw error;
        await this.passOver(fetched, route.topic, reason);
      }
      settled = true;
    };
    await persist(
      () => this.limit(attempt),
      revoked,
      (error) => this.logFailure(fetched, error),
    );
    return settled;
  }

  private async passOver({ topic, partition, record }: Fetched, from: Topic, reason: string): Promise<void> {
    const data: DeadLetter = { service: this.service, topic, partition, offset: record.offset, reason };
    // A dead letter about a dead letter could go round for ever.
    if (from !== 'dead-letters') {
      const key = `${topic}/${partition}/${record.offset}`;
      const id = `${this.service}/${key}/${record.timestamp}`;
      await this.publisher.publish([{ topic: 'dead-letters', key, id, time: timestamp(Date.now()), data }]);
    }
    this.context.log.warn(data, 'Passed over a record that cannot be used');
  }

  /** While the store is down, every record fails in the same way. */
  private logFailure({ topic, partition, record }: Fetched, err: unknown): void {
    if (performance.now() < this.quietUntil) return;
    this.quietUntil = performance.now() + LOG_FAILURES_EVERY_MS;
    const where = { service: this.service, topic, partition, offset: record.offset };
    this.context.log.error({ err, ...where }, 'A handler failed, and will be tried again');
  }

  override close(): Promise<void> {
    this.listening = false;
    return (this.closed ??= this.backlog.stop().then(() => this.member?.leave()));
  }
}
