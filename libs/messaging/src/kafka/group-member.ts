import { kafkaConnection, type KafkaSettings, RETRY } from '@deedgate/kafka-client';
import type { Consumer, EachBatchHandler, Kafka, TopicPartitionOffsetAndMetadata } from 'kafkajs';
import type { Logger } from 'pino';
import { pause, persist } from '../persist';
import { Trouble } from './trouble';

/** kafkajs sends heartbeats only between fetches, so this also sets their pace. A record ends the wait at once. */
const FETCH_WAIT_MS = 2000;
/** A member that fetches nothing only sleeps for this long, which costs little. */
const IDLE_WAIT_MS = 500;
const HEARTBEAT_MS = 1000;
const COMMIT_DELAY_MS = 100;
const LEAVE_WITHIN_MS = 3500;

/** What a member does for its group. */
export interface Role {
  group: string;
  topics: string[];
  eachBatch?: EachBatchHandler;
  assigned(partitions: Record<string, number[]>, session: { kafka: Kafka; consumer: Consumer }): void;
  /** The group is about to share out its partitions again. */
  rebalancing?(): void;
  /** Others may hold this member's partitions by now. */
  lost(): void;
  /** The offsets to commit. */
  progress(): TopicPartitionOffsetAndMetadata[];
}

export interface GroupContext {
  settings: KafkaSettings;
  log: Logger;
  topicsReady: Promise<void>;
}

/**
 * Keeps a place in a consumer group. kafkajs restarts a consumer after some errors only, so it is told never to:
 * whatever ends a session, the next one starts from a fresh client.
 */
export class GroupMember {
  readonly trouble: Trouble;
  private readonly notJoined: string;
  private readonly leaving = new AbortController();
  private readonly sessions: Promise<void>;
  private consumer: Consumer | undefined;
  private commitTimer: NodeJS.Timeout | undefined;
  private commits = Promise.resolve();

  constructor(
    private readonly context: GroupContext,
    private readonly role: Role,
  ) {
    this.notJoined = `Not in the Kafka consumer group ${role.group}`;
    this.trouble = new Trouble(`${this.notJoined} yet`, context.log);
    const { signal } = this.leaving;
    const left = new Promise((resolve) => signal.addEventListener('abort', resolve));
    const failed = (error: unknown) => this.trouble.report(this.notJoined, error);
    this.sessions = Promise.race([context.topicsReady, left]).then(() => persist(() => this.attend(), signal, failed));
  }

  /** One session. Resolves on leaving, and rejects if it ends in any other way. */
  private async attend(): Promise<void> {
    const { settings } = this.context;
    const { kafka, sever } = kafkaConnection(settings, this.role.group);
    const consumer = kafka.consumer({
      groupId: this.role.group,
      sessionTimeout: settings.sessionTimeoutMs,
      rebalanceTimeout: settings.sessionTimeoutMs,
      heartbeatInterval: HEARTBEAT_MS,
      maxWaitTimeInMs: this.role.eachBatch ? FETCH_WAIT_MS : IDLE_WAIT_MS,
      allowAutoTopicCreation: false,
      retry: { ...RETRY, restartOnFailure: () => Promise.resolve(false) },
    });
    const over = new AbortController();
    try {
      await new Promise((resolve, reject) => {
        this.leaving.signal.addEventListener('abort', resolve, { signal: over.signal });
        this.follow(kafka, consumer, over.signal, reject);
        this.run(consumer).catch(reject);
      });
    } finally {
      over.abort();
      this.consumer = undefined;
      this.role.lost();
      this.trouble.now ??= this.notJoined;
      // Saying goodbye spares the others a session timeout.
      await within(LEAVE_WITHIN_MS, consumer.disconnect());
      sever();
    }
  }

  private async run(consumer: Consumer): Promise<void> {
    await consumer.connect();
    await consumer.subscribe({ topics: this.role.topics, fromBeginning: true });
    await consumer.run({ autoCommit: false, eachBatchAutoResolve: false, eachBatch: this.role.eachBatch });
  }

  private follow(kafka: Kafka, consumer: Consumer, over: AbortSignal, fail: (error: Error) => void): void {
    let lapse: NodeJS.Timeout | undefined;
    // Gives up a little before the broker would hand this member's partitions to another.
    const expectHeartbeat = (withinMs = this.context.settings.sessionTimeoutMs - 500) => {
      clearTimeout(lapse);
      lapse = setTimeout(() => fail(new Error('the broker has stopped answering')), withinMs);
    };
    const { CRASH, GROUP_JOIN, HEARTBEAT, REBALANCING } = consumer.events;
    const listeners = [
      consumer.on(CRASH, ({ payload }) => fail(payload.error)),
      consumer.on(HEARTBEAT, () => expectHeartbeat()),
      consumer.on(REBALANCING, () => {
        // Joining again can take as long as it takes the broker to give up on a dead member.
        expectHeartbeat(3 * this.context.settings.sessionTimeoutMs);
        void this.commit();
        this.role.rebalancing?.();
      }),
      consumer.on(GROUP_JOIN, ({ payload }) => {
        expectHeartbeat();
        this.consumer = consumer;
        this.role.assigned(payload.memberAssignment, { kafka, consumer });
        this.trouble.clear();
      }),
    ];
    over.addEventListener('abort', () => {
      clearTimeout(lapse);
      for (const remove of listeners) remove();
    });
  }

  /** Commits the role's progress shortly, off the path of messages. */
  commitSoon(): void {
    if (this.leaving.signal.aborted) return;
    this.commitTimer ??= setTimeout(() => {
      this.commitTimer = undefined;
      void this.commit();
    }, COMMIT_DELAY_MS);
  }

  /** One at a time, so that an older offset never overtakes a newer. A failure only means another try. */
  private commit(): Promise<void> {
    this.commits = this.commits
      .then(() => {
        const offsets = this.role.progress();
        return offsets.length > 0 ? this.consumer?.commitOffsets(offsets) : undefined;
      })
      .catch((err: unknown) => {
        this.context.log.debug({ err }, 'Offsets were not committed');
        this.commitSoon();
      });
    return this.commits;
  }

  async leave(): Promise<void> {
    await within(LEAVE_WITHIN_MS, this.commit());
    this.leaving.abort();
    clearTimeout(this.commitTimer);
    await this.sessions;
  }
}

/** Waits for a courtesy to the broker, whatever its outcome, but not for ever. */
async function within(ms: number, courtesy: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  const end = () => done.abort();
  courtesy.then(end, end);
  await pause(ms, done.signal);
}
