import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, launchBroker } from '../../infra/kafka/broker.mjs';
import { docker, program } from './needs';

const java = program('java', '-version', 'Java');
const maven = program('mvn', '-version', 'Maven');

/** For `describeWith`, in suites that call `startLocalKafka`. */
export const localKafka = {
  present: () => java.present() && maven.present(),
  how: 'Java 17 or later and Maven (apt install openjdk-17-jre-headless maven)',
};

/** For `describeWith`, in suites that call `startKafka`. */
export const kafka = {
  present: () => Boolean(process.env.DEEDGATE_KAFKA_BROKERS) || docker.present() || localKafka.present(),
  how: `a broker in DEEDGATE_KAFKA_BROKERS, or Docker, or ${localKafka.how}`,
};

/** Apache's own broker on free ports. `options` are those of `launchBroker`. */
export async function startLocalKafka(options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'deedgate-kafka-'));
  const port = await freePort();
  let broker;
  const kill = async () => {
    if (broker?.kill('SIGKILL')) await once(broker, 'exit');
  };
  const restart = async () => {
    await kill();
    broker = await launchBroker({ ...options, port, folder });
  };
  await restart();
  const stop = () => kill().then(() => rmSync(folder, { recursive: true, force: true }));
  return { brokers: `127.0.0.1:${port}`, kill, restart, stop };
}

async function startContainer() {
  const { GenericContainer, Wait, getContainerRuntimeClient } = await import('testcontainers');
  // The port is fixed, so that it outlives a restart.
  const port = await freePort();
  const { container: runtime, info } = await getContainerRuntimeClient();
  const brokers = `${info.containerRuntime.host}:${port}`;
  const container = await new GenericContainer('apache/kafka:4.1.1')
    .withExposedPorts({ container: 9092, host: port })
    .withEnvironment({
      KAFKA_NODE_ID: '1',
      KAFKA_PROCESS_ROLES: 'broker,controller',
      KAFKA_CONTROLLER_QUORUM_VOTERS: '1@localhost:9093',
      KAFKA_CONTROLLER_LISTENER_NAMES: 'CONTROLLER',
      KAFKA_INTER_BROKER_LISTENER_NAME: 'INTERNAL',
      KAFKA_LISTENERS: 'HOST://:9092,CONTROLLER://:9093,INTERNAL://:9094',
      KAFKA_ADVERTISED_LISTENERS: `HOST://${brokers},INTERNAL://localhost:9094`,
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: 'HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT',
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1',
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: '1',
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: '0',
    })
    .withWaitStrategy(Wait.forLogMessage('Kafka Server started'))
    .withStartupTimeout(120_000)
    .start();
  return {
    brokers,
    kill: () => runtime.stop(runtime.getById(container.getId()), { timeout: 0 }),
    restart: () => container.restart({ timeout: 0 }),
    stop: () => container.stop(),
  };
}

/**
 * A real broker: `{brokers, stop, kill, restart}`. `restart` kills it if it runs, and brings it back on the same
 * address with the same data. A broker given in DEEDGATE_KAFKA_BROKERS is not ours to kill, so a suite that does so
 * asks for `{ own: true }`. Use a fresh DEEDGATE_KAFKA_PREFIX, since a given broker may hold earlier runs.
 */
export async function startKafka({ own = false } = {}) {
  const given = process.env.DEEDGATE_KAFKA_BROKERS;
  if (given && !own) return { brokers: given, stop: async () => {} };
  return docker.present() ? startContainer() : startLocalKafka();
}
