import { LIMITS, Problem, type ProblemDetails } from '@deedgate/contracts';
import { type ArgumentsHost, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { STATUS_CODES } from 'node:http';
import type { Logger } from 'pino';

type Cause = Pick<ProblemDetails, 'status' | 'code' | 'detail' | 'errors'>;

/** The status that Fastify or Nest gave to a request that it refused by itself. */
function frameworkStatus(error: unknown): number | undefined {
  if (error instanceof HttpException) return error.getStatus();
  const status = typeof error === 'object' && error !== null && 'statusCode' in error ? error.statusCode : undefined;
  return typeof status === 'number' ? status : undefined;
}

function causeOf(error: unknown): Cause | undefined {
  if (error instanceof Problem)
    return { status: error.status, code: error.code, detail: error.message, errors: error.errors };
  const status = frameworkStatus(error);
  if (status === 404) return { status, code: 'not_found', detail: 'There is no such route. /openapi.json lists them.' };
  if (status === 413) return { status, code: 'too_large', detail: `body: is larger than ${LIMITS.bodyBytes} bytes` };
  if (status === undefined || status >= 500) return undefined;
  return {
    status,
    code: 'invalid_request',
    detail: error instanceof Error ? error.message : 'The request is malformed.',
  };
}

const UNAVAILABLE: Cause = {
  status: 503,
  code: 'unavailable',
  detail:
    'The gate could not complete this, and may or may not have recorded it. The same request is safe to send again.',
};

export function sendProblem(reply: FastifyReply, error: unknown, log: Logger): void {
  const cause = causeOf(error) ?? UNAVAILABLE;
  if (cause === UNAVAILABLE) log.error({ err: error }, 'A request failed');
  if (cause.status === 401) reply.header('www-authenticate', 'Bearer');
  if (cause.status === 429 || cause.status === 503) reply.header('retry-after', '1');
  const problem: ProblemDetails = { type: 'about:blank', title: STATUS_CODES[cause.status] ?? 'Error', ...cause };
  reply.code(cause.status).type('application/problem+json').send(JSON.stringify(problem));
}

/** Every error leaves as RFC 9457 problem details. */
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(host.switchToHttp().getResponse<FastifyReply>(), error, this.log);
  }
}
