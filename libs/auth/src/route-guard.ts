import { type Caller, type Principal, Problem, type Route } from '@deedgate/contracts';
import type { CanActivate, ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { type Authenticator, isCaller } from './authenticator';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set by the guard, and by nothing else. */
    admitted?: { route: Route; principal?: Principal };
  }
}

export const OfRoute = Reflector.createDecorator<Route>();
const reflector = new Reflector();

const CALLERS: Record<Caller, string> = {
  anyone: 'anyone',
  agent: 'agents',
  reviewer: 'reviewers',
  person: 'people',
  auditor: 'auditors',
  operator: 'operators',
};

/** Admits those whom a route names. A handler that names nobody admits nobody. */
export class RouteGuard implements CanActivate {
  constructor(private readonly authenticator: Authenticator) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const route: Route | undefined = reflector.get(OfRoute, context.getHandler());
    if (!route) throw new Problem(403, 'forbidden', 'This route does not say who may call it.');
    const request = context.getArgByIndex<FastifyRequest>(0);
    request.admitted = {
      route,
      principal: route.who.includes('anyone') ? undefined : await this.admit(request, route),
    };
    return true;
  }

  private async admit({ headers }: FastifyRequest, { who }: Route): Promise<Principal> {
    const principal = await this.authenticator.identify(headers);
    if (!principal) throw new Problem(401, 'unauthenticated', 'Send a valid token as "Authorization: Bearer TOKEN".');
    if (who.some((caller) => isCaller(principal, caller))) return principal;
    throw new Problem(403, 'forbidden', `This route is for ${who.map((caller) => CALLERS[caller]).join(' and ')}.`);
  }
}
