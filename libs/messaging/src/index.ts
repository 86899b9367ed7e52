import type { Logger } from 'pino';
import { InProcessBus } from './in-process-bus';
import type { Bus } from './port';

export { Consumes } from './consumes';
export * from './port';

/** Kafka if `DEEDGATE_KAFKA_BROKERS` is set, else delivery within this process. Does not wait for a broker. */
export async function openBus({ env, log }: { env: NodeJS.ProcessEnv; log: Logger }): Promise<Bus> {
  if (!env.DEEDGATE_KAFKA_BROKERS) return new InProcessBus(log);
  const { KafkaBus } = await import('./kafka/kafka-bus');
  return new KafkaBus(env, log);
}
