import { type Json, parseResultJson } from '@deedgate/contracts';
import type { Pool } from 'undici';
import type { Outcome } from './connector';
import { type Exchange, exchange, type HttpReply, openPool, outcomeOf } from './exchange';
import { type Operation, operationOf, Refusal } from './operations';
import { messageOf, type Provider } from './provider';

type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A provider that is called through its own library. */
export interface Library<Client> {
  client(fetch: Fetch): Client;
  operations: Record<string, Operation<Client>>;
  /** Whether a request can change anything. By default, all but a GET can. */
  changes?: (path: string) => boolean;
  /** What the reply that ended a call means, where that differs from plain HTTP. */
  judge(reply: HttpReply, body: Json): Outcome | undefined;
}

/**
 * Carries the requests of one call, to the configured host alone and within one deadline. The libraries hide whether a
 * failed request was written, and Stripe's resends after a reset whatever it is told, so they get only successes back.
 */
class Wire {
  last?: Exchange;
  lastChanges = false;
  /** An earlier request of this call changed something. */
  changed = false;

  constructor(
    private readonly pool: Pool,
    private readonly deadline: number,
    private readonly changes?: (path: string) => boolean,
  ) {}

  readonly fetch: Fetch = async (url, { method = 'GET', headers, body } = {}) => {
    const { pathname, search } = new URL(url instanceof Request ? url.url : url);
    this.changed ||= this.lastChanges;
    this.lastChanges = this.changes?.(pathname) ?? method !== 'GET';
    const request = {
      method,
      path: pathname + search,
      headers: Object.fromEntries(new Headers(headers)),
      body: typeof body === 'string' ? body : undefined,
    };
    const reply = await exchange(this.pool, request, Math.max(0, this.deadline - Date.now()));
    this.last = reply;
    if (reply.status === undefined || reply.status >= 300 || !reply.whole) throw new Error('the reply broke off');
    return new Response(reply.body.length ? reply.body : null, {
      status: reply.status,
      headers: Object.entries(reply.headers).map(([name, value]) => [name, String(value)]),
    });
  };
}

function failureOf<Client>(error: unknown, { last, lastChanges, changed }: Wire, library: Library<Client>): Outcome {
  if (!last || error instanceof Refusal) return { kind: 'refused', error: messageOf(error) };
  const special = last.status === undefined ? undefined : library.judge(last, parseResultJson(last.body.toString()));
  const outcome = special ?? outcomeOf(last);
  const reason = 'error' in outcome ? outcome.error : `The reply could not be read: ${messageOf(error)}`;
  if (changed) return { kind: 'ambiguous', error: reason };
  if (outcome.kind === 'refused' || outcome.kind === 'not_sent') return outcome;
  return { kind: lastChanges ? 'ambiguous' : 'not_sent', error: reason };
}

export function openLibrary<Client>({ url, token }: { url: string; token: string }, library: Library<Client>) {
  const pool = openPool(url);

  async function attempt(timeoutMs: number, run: (client: Client) => Promise<Outcome>): Promise<Outcome> {
    const wire = new Wire(pool, Date.now() + timeoutMs, library.changes);
    try {
      return await run(library.client(wire.fetch));
    } catch (error) {
      return failureOf(error, wire, library);
    }
  }

  const provider: Provider = {
    secrets: [token],
    keyLifetimeMs: 0,
    call: (call, timeoutMs) => attempt(timeoutMs, (client) => operationOf(library.operations, call).run(client, call)),
    describe: (call) => operationOf(library.operations, call).describe(call),
    close: () => pool.destroy(),
  };
  return { provider, attempt };
}
