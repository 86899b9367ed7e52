import 'reflect-metadata';
import type { Config } from '@deedgate/config';
import { type Service, SERVICES } from '@deedgate/contracts';
import { openEventStore } from '@deedgate/event-store';
import { openBus } from '@deedgate/messaging';
import { Runtime } from '@deedgate/runtime';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Logger } from 'pino';
import { createApp } from './app';

export interface GateOptions {
  config: Config;
  services: readonly Service[];
  dataDir: string;
  /** 0 takes any free port. */
  port: number;
  host: string;
  env: NodeJS.ProcessEnv;
  log: Logger;
  now?: () => number;
}

export interface Gate {
  url: string;
  runtime: Runtime;
  app: NestFastifyApplication;
  /** Answers those who wait, lets effects in flight be recorded, and closes everything. */
  close(): Promise<void>;
}

async function openRuntime({ config, dataDir, env, log, now = Date.now }: GateOptions): Promise<Runtime> {
  const onTrouble = (err: Error) => log.warn({ err }, 'The event store is in trouble');
  const store = await openEventStore({ dataDir, eventStoreUrl: env['DEEDGATE_EVENTSTORE_URL'], onTrouble });
  try {
    const recovery = env['DEEDGATE_RECOVERY_SWEEPS'] !== 'off';
    return await Runtime.open({ config, dataDir, env, store, bus: await openBus({ env, log }), log, now, recovery });
  } catch (error) {
    await store.close();
    throw error;
  }
}

function tracesEndpoint({
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: exact,
  OTEL_EXPORTER_OTLP_ENDPOINT: base,
}: NodeJS.ProcessEnv) {
  return exact || (base && `${base.replace(/\/$/, '')}/v1/traces`);
}

/** The composition root: one process, with some or all of the services. */
export async function startGate(options: GateOptions): Promise<Gate> {
  const { config, services, port, host } = options;
  const runtime = await openRuntime(options);
  let app: NestFastifyApplication | undefined;
  let stopTracing: (() => Promise<void>) | undefined;
  async function close(): Promise<void> {
    runtime.beginStop();
    await app?.close();
    await runtime.close();
    await stopTracing?.().catch((err: unknown) => runtime.log.warn({ err }, 'The last spans could not be sent'));
  }

  try {
    const endpoint = tracesEndpoint(options.env);
    if (endpoint) stopTracing = (await import('./tracing')).startTracing(runtime, services, endpoint);
    app = await createApp(runtime, services);
    await runtime.start();
    // Separate services may start with older files, so after the first only `config apply` changes the rulebook.
    await runtime.control.apply(
      'config',
      config.rulebook,
      ({ version }) => services.length === SERVICES.length || version === '',
    );
    for (const service of services) app.connectMicroservice({ strategy: runtime.bus.strategyFor(service) });
    await app.startAllMicroservices();
    await app.listen(port, host);
    return { url: await app.getUrl(), runtime, app, close };
  } catch (error) {
    await close();
    throw error;
  }
}
