import { CloudEvent, jsonIn, type JsonObject, type Topic } from '@deedgate/contracts';
import { kafkaConnection, type KafkaSettings, RETRY } from '@deedgate/kafka-client';
import type { EachMessagePayload } from 'kafkajs';
import { pause } from '../retry';

const HEARTBEAT_MS = 1000;
const AGAIN_MS = 1000;
const LEAVE_WITHIN_MS = 3000;

export interface Subscription {
  topic: Topic;
  group: string;
  /** A durable group starts at the topic's beginning and keeps its place. Another hears only what comes next. */
  durable: boolean;
  /** If it rejects, a durable group gets the record again. */
  onData: (data: JsonObject) => unknown;
  onJoined?: () => void;
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

/** Others may be able to write to the topic, so what is no CloudEvent is passed over. */
const dataIn = (value: Buffer | null) => CloudEvent.safeParse(jsonIn(String(value))).data?.data;

async function attend(settings: KafkaSettings, { topic, group, durable, onData, onJoined, signal }: Subscription) {
  const { kafka, sever } = kafkaConnection(settings, group);
  const consumer = kafka.consumer({
    groupId: settings.prefix + group,
    sessionTimeout: settings.sessionTimeoutMs,
    heartbeatInterval: HEARTBEAT_MS,
    maxWaitTimeInMs: HEARTBEAT_MS,
    allowAutoTopicCreation: false,
    retry: { ...RETRY, restartOnFailure: () => Promise.resolve(false) },
  });
  async function eachMessage(payload: EachMessagePayload): Promise<void> {
    const data = dataIn(payload.message.value);
    // kafkajs sends none by itself while a handler runs.
    const heartbeats = setInterval(() => void payload.heartbeat().catch(() => undefined), HEARTBEAT_MS);
    try {
      if (data) await onData(data);
    } finally {
      clearInterval(heartbeats);
    }
  }
  async function run(): Promise<void> {
    await consumer.connect();
    await consumer.subscribe({ topic: settings.prefix + topic, fromBeginning: durable });
    await consumer.run({ autoCommit: durable, partitionsConsumedConcurrently: settings.partitions, eachMessage });
  }

  const over = new AbortController();
  try {
    await new Promise((resolve, reject: (error: Error) => void) => {
      signal.addEventListener('abort', resolve, { signal: over.signal });
      consumer.on(consumer.events.GROUP_JOIN, () => onJoined?.());
      consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
      run().catch(reject);
    });
  } finally {
    const left = () => over.abort();
    consumer.disconnect().then(left, left);
    await pause(LEAVE_WITHIN_MS, over.signal);
    left();
    sever();
  }
}

/** Consumes until the signal aborts. Whatever ends a session, the next starts from a fresh client. */
export async function subscribe(settings: KafkaSettings, subscription: Subscription): Promise<void> {
  const { signal, onError } = subscription;
  while (!signal.aborted) {
    await attend(settings, subscription).catch(onError);
    await pause(AGAIN_MS, signal);
  }
}
