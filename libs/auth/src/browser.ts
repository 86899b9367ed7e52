import { CONSOLE_HEADER, Problem } from '@deedgate/contracts';
import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply } from 'fastify';
import type { IncomingHttpHeaders } from 'node:http';

function isSameOrigin({ origin, host, 'sec-fetch-site': site }: IncomingHttpHeaders, publicUrl?: string): boolean {
  if (site !== undefined) return site === 'same-origin';
  if (origin === undefined) return true;
  return URL.parse(origin)?.host === host || (publicUrl !== undefined && origin === new URL(publicUrl).origin);
}

export const consoleHeaderOf = (headers: IncomingHttpHeaders) => headers[CONSOLE_HEADER.toLowerCase()]?.toString();

/** Refuses a request that another site's page may have made the browser send. */
export function assertFromConsole(headers: IncomingHttpHeaders, publicUrl?: string): void {
  if (consoleHeaderOf(headers) === undefined)
    throw new Problem(403, 'cross_site', `A request that uses or starts a session needs the header ${CONSOLE_HEADER}.`);
  if (!isSameOrigin(headers, publicUrl))
    throw new Problem(403, 'cross_site', "A session works only from the gate's own pages.");
}

export class Cookie {
  private readonly https;
  private readonly name;

  constructor(name: string, publicUrl?: string) {
    this.https = publicUrl?.startsWith('https:') === true;
    // With this prefix, a browser lets no neighbouring subdomain set the cookie.
    this.name = this.https ? `__Host-${name}` : name;
  }

  read({ cookie }: IncomingHttpHeaders): string | undefined {
    return cookie === undefined ? undefined : parseCookie(cookie)[this.name];
  }

  set(reply: FastifyReply, value: string, lifetimeMs: number): void {
    const secure = this.https || reply.request.headers.origin?.startsWith('https:');
    const attributes = { httpOnly: true, sameSite: 'strict', path: '/', secure, maxAge: lifetimeMs / 1000 } as const;
    reply.header('set-cookie', stringifySetCookie(this.name, value, attributes)).header('cache-control', 'no-store');
  }

  clear(reply: FastifyReply): void {
    this.set(reply, '', 0);
  }
}
