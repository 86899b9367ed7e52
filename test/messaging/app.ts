import 'reflect-metadata';
import { Consumes, openBus } from '@deedgate/messaging';
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Payload } from '@nestjs/microservices';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { randomUUID } from 'node:crypto';
import pino from 'pino';
import { eventually } from '../support/wait';

export const message = (topic, key, data = { key }) => ({
  topic,
  key,
  id: randomUUID(),
  time: new Date().toISOString(),
  data,
});

/** One Nest app on a bus, whose handlers record each call in `calls` and then run `handle`. */
async function startApp({ env = {}, services = ['policy'], handle = (call): unknown => call, ready = true }) {
  const calls = [];
  const logged = [];
  const take = async (call) => {
    calls.push(call);
    await handle(call);
  };

  @Controller()
  class Handlers {
    @Consumes('policy', 'assessments.requested')
    assess(@Payload() payload) {
      return take({ by: 'policy', payload });
    }

    @Consumes('intake', 'actions.submitted')
    submit(@Payload() payload) {
      return take({ by: 'intake', payload });
    }

    @Consumes('review', 'actions.updated')
    notify(@Payload() payload) {
      return take({ by: 'review', payload });
    }

    @Consumes('execution', 'actions.updated')
    follow(@Payload() payload) {
      return take({ by: 'execution', payload });
    }

    @Consumes('audit', 'dead-letters')
    bury(@Payload() payload) {
      calls.push({ by: 'audit', payload });
    }
  }

  @Module({ controllers: [Handlers] })
  class App {}

  const bus = await openBus({ env, log: pino({}, { write: (line) => logged.push(JSON.parse(line)) }) });
  const app = await NestFactory.create(App, new FastifyAdapter(), { logger: false });
  for (const service of services) app.connectMicroservice({ strategy: bus.strategyFor(service) });
  await app.init();
  await app.startAllMicroservices();
  const untroubled = () => eventually(() => expect(bus.trouble()).toBeUndefined(), 60_000);
  if (ready) await untroubled();
  return {
    bus,
    calls,
    logged,
    untroubled,
    payloads: (service = 'policy') => calls.filter(({ by }) => by === service).map(({ payload }) => payload),
    close: async () => {
      await app.close();
      await bus.close();
    },
  };
}

/** `startApp` for a suite: each app is closed after its test. */
export function useApps(env = () => ({})) {
  const apps = [];
  const closing = [];
  // Leaving a Kafka group takes a moment, which the next test need not wait for.
  afterEach(() => void closing.push(...apps.splice(0).map((app) => app.close())));
  afterAll(() => Promise.all(closing));
  return async (options = {}) => {
    const app = await startApp({ ...options, env: { ...env(), ...options.env } });
    apps.push(app);
    return app;
  };
}

/** A promise that the test resolves. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
