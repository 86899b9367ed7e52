import {
  type Agent,
  invalidFields,
  type Json,
  parseRequestJson,
  type Person,
  type Reviewer,
  type Route,
  validate,
} from '@deedgate/contracts';
import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  RequestMapping,
  RequestMethod,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { OfRoute } from './route-guard';

/** Makes a controller's method serve a route of the contracts, to the callers that the route names. */
export const Serves = (route: Route): MethodDecorator =>
  applyDecorators(
    RequestMapping({ path: route.path, method: RequestMethod[route.method] }),
    HttpCode(200),
    OfRoute(route),
  );

interface Callers {
  anyone: undefined;
  agent: Agent;
  reviewer: Reviewer;
  person: Person;
  auditor: Person;
  operator: Person;
}

type Parsed<R, Key extends string> = R extends Record<Key, z.ZodType<infer T>> ? T : undefined;

/** A request that has been authenticated and checked against its route. */
export interface CallOf<R extends Route> {
  principal: Callers[R['who'][number]];
  id: string;
  query: Parsed<R, 'query'>;
  body: Parsed<R, 'body'>;
  request: FastifyRequest;
  reply: FastifyReply;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Bodies arrive as bytes, so that nothing is parsed for a caller who is not admitted. */
export function jsonBodyOf({ body }: FastifyRequest): Json {
  if (!Buffer.isBuffer(body) || body.length === 0) return {};
  let text: string;
  try {
    text = utf8.decode(body);
  } catch {
    throw invalidFields([{ field: 'body', message: 'is not UTF-8' }]);
  }
  return parseRequestJson(text);
}

/** Gives a `@Serves` method its `CallOf`. */
export const Call = createParamDecorator((_: unknown, context: ExecutionContext) => {
  const request = context.getArgByIndex<FastifyRequest<{ Params: { id?: string } }>>(0);
  const { route, principal } = request.admitted ?? {};
  return {
    principal,
    id: request.params.id,
    query: route?.query && validate(route.query, request.query, 'query'),
    body: route?.body && validate(route.body, jsonBodyOf(request)),
    request,
    reply: context.getArgByIndex<FastifyReply>(1),
  };
});
