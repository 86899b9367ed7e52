import { once } from 'node:events';
import { resolve } from 'node:path';
import { launchBroker } from '../infra/kafka/broker.mjs';

const port = Number(process.env.KAFKA_PORT || 9092);
const folder = resolve(process.env.KAFKA_DATA || `.deedgate/kafka-${port}`);

let broker;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => (broker ? broker.kill('SIGTERM') : process.exit(1)));
}

try {
  if (!Number.isInteger(port) || port < 1 || port > 65535) throw new Error('KAFKA_PORT must be a port number');
  console.log(`Starting Kafka, with its data in ${folder}. The first run downloads it with Maven.`);
  broker = await launchBroker({ port, folder, onLine: console.error });
  console.log(`Kafka is ready: DEEDGATE_KAFKA_BROKERS=127.0.0.1:${port}`);
  await once(broker, 'exit');
  process.exitCode = broker.killed ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
