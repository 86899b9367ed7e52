import { AuditModule } from '@deedgate/audit';
import { Authenticator, jwtRecognisers, RouteGuard, Senders, Sessions } from '@deedgate/auth';
import { LIMITS, type Service } from '@deedgate/contracts';
import { ExecutionModule } from '@deedgate/execution';
import { IntakeModule } from '@deedgate/intake';
import { PolicyModule } from '@deedgate/policy';
import { RelayModule } from '@deedgate/relay';
import { ReviewModule } from '@deedgate/review';
import { Runtime, together } from '@deedgate/runtime';
import { type LoggerService, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { boundRequestsInHand } from './admission';
import { ProblemFilter, sendProblem } from './problem-filter';
import { ProcessController } from './process.controller';

const MODULES: Record<Service, Type> = {
  intake: IntakeModule,
  policy: PolicyModule,
  review: ReviewModule,
  execution: ExecutionModule,
  audit: AuditModule,
  relay: RelayModule,
};

/** A run id of 256 characters, each percent-encoded as three bytes. */
const LONGEST_PARAMETER = 256 * 9;
const REQUEST_TIMEOUT_MS = 60_000;

@Module({ controllers: [ProcessController] })
class GateModule {}

const nestLogger = (log: Logger): LoggerService => ({
  log: (message: unknown) => log.trace(String(message)),
  warn: (message: unknown) => log.warn(String(message)),
  error: (message: unknown) => log.error(String(message)),
});

export async function createApp(runtime: Runtime, services: readonly Service[]): Promise<NestFastifyApplication> {
  const { config, log } = runtime;
  const authenticator = new Authenticator(config, [
    new Senders(config).recogniser(runtime.names.gateId, runtime.now),
    ...jwtRecognisers(config, runtime.now),
    new Sessions(config, runtime.ledger).recognise,
  ]);
  const adapter = new FastifyAdapter({
    skipMiddie: true,
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: LONGEST_PARAMETER },
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) => sendProblem(reply, error, log),
  });
  const app = await NestFactory.create<NestFastifyApplication>(
    {
      module: GateModule,
      global: true,
      imports: services.map((service) => MODULES[service]),
      providers: [
        { provide: Runtime, useValue: runtime },
        { provide: Authenticator, useValue: authenticator },
      ],
      exports: [Runtime, Authenticator],
    },
    adapter,
    { logger: nestLogger(log), bodyParser: false, abortOnError: false },
  );

  const server = adapter.getInstance();
  boundRequestsInHand(server, authenticator);
  server.addHook('preHandler', together);
  server.decorateRequest('admitted');
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  return app.useGlobalGuards(new RouteGuard(authenticator)).useGlobalFilters(new ProblemFilter(log));
}
