import { kafkaConnection, type KafkaSettings, REQUEST_TIMEOUT_MS } from '@deedgate/kafka-client';
import kafkajs, { type Producer, type TopicMessages } from 'kafkajs';
import type { Message } from '../port';
import { MAX_RECORD_BYTES, toRecord } from './records';
import { explain } from './trouble';

/** More than Kafka adds to a record for its framing and our header. */
const RECORD_OVERHEAD_BYTES = 100;
/** A failed send counts as trouble until one succeeds, or for this long, since there may be no other. */
const TROUBLE_LASTS_MS = 5000;

interface Outgoing {
  topic: string;
  record: ReturnType<typeof toRecord>;
}

/** Splits records into sends that stay below the broker's size limit, since kafkajs does not. */
function* inSends(outgoing: Outgoing[]): Generator<TopicMessages[]> {
  let send = new Map<string, TopicMessages>();
  let bytes = 0;
  for (const { topic, record } of outgoing) {
    const size = Buffer.byteLength(record.key) + record.value.length + RECORD_OVERHEAD_BYTES;
    if (bytes > 0 && bytes + size > MAX_RECORD_BYTES) {
      yield [...send.values()];
      send = new Map();
      bytes = 0;
    }
    const ofTopic = send.get(topic) ?? { topic, messages: [] };
    send.set(topic, ofTopic);
    ofTopic.messages.push(record);
    bytes += size;
  }
  if (bytes > 0) yield [...send.values()];
}

/**
 * Has one send under way at a time, which keeps order, and joins the calls that wait into the next one. kafkajs's
 * idempotent mode stays off: it can lose a batch after an error, while a duplicate is harmless.
 */
export class Publisher {
  private client: { producer: Producer; sever: () => void } | undefined;
  private next: { calls: Outgoing[][]; sent: Promise<void> } | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private failure: { error: unknown; at: number } | undefined;
  private closed = false;

  constructor(private readonly settings: KafkaSettings) {}

  async publish(messages: Message[]): Promise<void> {
    const { prefix } = this.settings;
    const outgoing = messages.map((message) => ({ topic: prefix + message.topic, record: toRecord(message) }));
    if (!this.next) {
      const calls: Outgoing[][] = [];
      const sent = this.last.then(() => {
        this.next = undefined;
        return this.send(calls.flat());
      });
      this.next = { calls, sent };
      this.last = sent.then(
        () => (this.failure = undefined),
        (error: unknown) => {
          this.failure = { error, at: performance.now() };
          this.dropClient();
        },
      );
    }
    this.next.calls.push(outgoing);
    await this.next.sent;
  }

  trouble(): string | undefined {
    if (!this.failure || performance.now() - this.failure.at > TROUBLE_LASTS_MS) return undefined;
    return `Kafka did not take the last messages: ${explain(this.failure.error)}`;
  }

  private async send(outgoing: Outgoing[]): Promise<void> {
    if (this.closed) throw new Error('The bus is closed');
    const producer = this.client?.producer ?? (await this.connect());
    for (const topicMessages of inSends(outgoing)) {
      await producer.sendBatch({ topicMessages, acks: -1, timeout: REQUEST_TIMEOUT_MS - 1000 });
    }
  }

  private async connect(): Promise<Producer> {
    const { kafka, sever } = kafkaConnection(this.settings, 'deedgate-publisher');
    const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
    // Enough tries to outlast a change of leader, or a new topic's wait for its first.
    const producer = kafka.producer({ createPartitioner, allowAutoTopicCreation: false, retry: { retries: 12 } });
    this.client = { producer, sever };
    await producer.connect();
    return producer;
  }

  private dropClient(): void {
    this.client?.sever();
    this.client = undefined;
  }

  /** Sends that are still under way reject. */
  close(): void {
    this.closed = true;
    this.dropClient();
  }
}
