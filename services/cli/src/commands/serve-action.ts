import { loadConfig } from '@deedgate/config';
import { type Service, SERVICES } from '@deedgate/contracts';
import { pino } from 'pino';
import { tuneEngine } from '../engine';
import { startGate } from '../server/start-gate';
import type { ServeOptions } from './serve';

function servicesNamed(names: string[]): Service[] {
  const unknown = names.find((name) => !SERVICES.some((service) => service === name));
  if (unknown !== undefined) throw new Error(`There is no service "${unknown}". Choose from ${SERVICES.join(', ')}`);
  const services = SERVICES.filter((service) => names.length === 0 || names.includes(service));
  if (services.length < SERVICES.length && !process.env['DEEDGATE_KAFKA_BROKERS']) {
    throw new Error('Separate services need Kafka between them. Set DEEDGATE_KAFKA_BROKERS, or name no service');
  }
  return services;
}

export async function serve(names: string[], { config: file, port, host, data }: ServeOptions): Promise<void> {
  const { env } = process;
  const services = servicesNamed(names);
  const config = loadConfig(file, { env, services });
  const log = pino({
    level: env['DEEDGATE_LOG_LEVEL'] ?? 'info',
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const gate = await startGate({ config, services, dataDir: data, port, host, env, log });
  tuneEngine();
  log.info({ url: gate.url, services }, 'The gate is listening');

  // A second signal finds no listener, and ends the process at once.
  const signals = ['SIGINT', 'SIGTERM'] as const;
  const stop = (signal: string) => {
    for (const each of signals) process.off(each, stop);
    log.info({ signal }, 'Stopping, once the effects in flight are recorded');
    gate.close().then(
      () => process.exit(0),
      (err: unknown) => {
        log.error({ err }, 'The gate did not stop cleanly');
        process.exit(1);
      },
    );
  };
  for (const signal of signals) process.on(signal, stop);
}
