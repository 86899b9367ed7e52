import { TOPICS } from '@deedgate/contracts';
import { kafkaConnection, type KafkaSettings } from '@deedgate/kafka-client';
import type { Admin } from 'kafkajs';
import type { Logger } from 'pino';
import { pause, persist } from '../persist';
import { Trouble } from './trouble';

/** Holds no records. Whoever is assigned its one partition leads. */
export const LEASE_TOPIC = 'relay-lease';

const CHECK_EVERY_MS = 2000;

const configFor = (replicas: number) => [
  // The broker then unpacks what producers compress, so they may use codecs that kafkajs lacks.
  { name: 'compression.type', value: 'uncompressed' },
  // With Kafka's default of 1, an acknowledged record may lie on one disk only.
  { name: 'min.insync.replicas', value: replicas >= 3 ? '2' : '1' },
];

/** Creates the topics that are missing, at start and ever after. Its checks also show whether Kafka answers. */
export class TopicKeeper {
  readonly trouble: Trouble;
  /** Resolves once the topics have first been seen, or on closing. */
  readonly ready: Promise<void>;
  private readonly names: string[];

  constructor(
    private readonly settings: KafkaSettings,
    private readonly log: Logger,
    private readonly closing: AbortSignal,
  ) {
    this.names = [...TOPICS, LEASE_TOPIC].map((topic) => settings.prefix + topic);
    this.trouble = new Trouble('Kafka has not been reached yet', log);
    const failed = (error: unknown) => this.trouble.report('Kafka is unreachable, or refuses', error);
    this.ready = new Promise((seen) => void persist(() => this.watch(seen), closing, failed).then(seen));
  }

  private async watch(seen: () => void): Promise<void> {
    const { kafka, sever } = kafkaConnection(this.settings, 'deedgate-topics');
    this.closing.addEventListener('abort', sever);
    try {
      const admin = kafka.admin();
      await admin.connect();
      while (!this.closing.aborted) {
        await admin.fetchTopicMetadata({ topics: this.names }).catch(() => this.createMissing(admin));
        this.trouble.clear();
        seen();
        await pause(CHECK_EVERY_MS, this.closing);
      }
    } finally {
      this.closing.removeEventListener('abort', sever);
      sever();
    }
  }

  private async createMissing(admin: Admin): Promise<void> {
    const { prefix, partitions, replication } = this.settings;
    this.trouble.now ??= 'Kafka did not confirm that the topics exist';
    const { brokers } = await admin.describeCluster();
    const existing = new Set(await admin.listTopics());
    const missing = this.names.filter((name) => !existing.has(name));
    if (missing.length > 0) {
      const replicationFactor = replication ?? Math.min(brokers.length, 3);
      const topics = missing.map((topic) => ({
        topic,
        numPartitions: topic === prefix + LEASE_TOPIC ? 1 : partitions,
        replicationFactor,
        configEntries: configFor(replicationFactor),
      }));
      // It gives false if another process was first. Its own wait for leaders fails on KRaft, so ours follows.
      if (await admin.createTopics({ topics, waitForLeaders: false })) {
        this.log.info({ topics: missing }, 'Created Kafka topics');
      }
    }
    for (let tries = 1; ; tries++) {
      try {
        return void (await admin.fetchTopicMetadata({ topics: this.names }));
      } catch (error) {
        if (tries === 10 || missing.length === 0) throw error;
        await pause(100, this.closing);
      }
    }
  }
}
