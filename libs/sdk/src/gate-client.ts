import type { Route } from '@deedgate/contracts';
import type { z } from 'zod';
import { GateError, networkFailure, problemOf, refusal, type Reply } from './gate-error';
import { withRetries } from './retry';

export const DEFAULT_URL = 'http://127.0.0.1:7400';

export interface ClientOptions {
  url?: string;
  /** Left out in a browser that is signed in by cookie. */
  token?: string;
  headers?: Record<string, string>;
  /** How often to try again where that is safe. The default, 5, rides out a restart of a few seconds. */
  retries?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export interface CallOptions {
  signal?: AbortSignal;
  retries?: number;
  /** Says that arriving twice does no harm, so a lost reply is retried. True for GET, else false. */
  resend?: boolean;
}

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
  signal: AbortSignal;
}

type Scalar = string | number | boolean;
type Target = Pick<Route, 'method' | 'path' | 'query' | 'body'>;

/** Typed by what the gate reads out of the query string, since on the wire all of it is text. */
export type QueryOf<R> = R extends { query: infer Q extends z.ZodType } ? Partial<z.output<Q>> : never;
export type BodyOf<R> = R extends { body: infer B extends z.ZodType } ? z.input<B> : never;
export type ReplyOf<R extends Pick<Route, 'reply'>> = z.output<R['reply']>;

export type CallInput<R extends Target> = CallOptions & {
  query?: QueryOf<R>;
} & (R['path'] extends `${string}:id${string}` ? { id: string } : { id?: never }) &
  (R extends { body: z.ZodType } ? { body: BodyOf<R> } : { body?: never });

/** The input may be left out where the route needs none. */
type Inputs<R extends Target> = object extends CallInput<R> ? [input?: CallInput<R>] : [input: CallInput<R>];

interface AnyInput extends CallOptions {
  id?: string;
  query?: Record<string, Scalar | undefined>;
  body?: unknown;
}

function pathOf(route: Target, { id = '', query = {} }: AnyInput): string {
  // A URL parser would resolve these away, and so address another route.
  if (route.path.includes(':id') && /^\.{0,2}$/.test(id)) throw new TypeError(`"${id}" is not an id`);
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  const path = route.path.replace(':id', encodeURIComponent(id));
  return search.size > 0 ? `${path}?${search.toString()}` : path;
}

/** Errors never quote the URL or the token, which is what `fetch` would do with a malformed one. */
function checkedUrl(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password || parsed.search) {
    throw new TypeError(`The gate's URL must look like ${DEFAULT_URL}, with no password or query`);
  }
  return parsed.origin + parsed.pathname.replace(/\/$/, '');
}

function bearer(token = ''): Record<string, string> {
  const trimmed = token.trim();
  if (/[^ -~]/.test(trimmed)) throw new TypeError('The token holds a character that cannot be sent in a header');
  return trimmed ? { authorization: `Bearer ${trimmed}` } : {};
}

/** Longer than the longest `?wait`, so that only a dead connection meets it. */
const REPLY_TIMEOUT_MS = 90_000;

/** Calls any route of a route table, with the types that its schemas give. */
export class GateClient {
  readonly url: string;
  // Private to the runtime too, so that logging or serialising a client shows no token.
  readonly #headers: Record<string, string>;
  readonly #retries: number;
  readonly #fetch: ClientOptions['fetch'];

  constructor({ url, token, headers, retries = 5, fetch }: ClientOptions = {}) {
    this.url = checkedUrl(url || DEFAULT_URL);
    this.#headers = { ...bearer(token), ...headers };
    this.#retries = retries;
    this.#fetch = fetch;
  }

  call<R extends Target & Pick<Route, 'reply'>>(route: R, ...input: Inputs<R>): Promise<ReplyOf<R>>;
  call(route: Target & Pick<Route, 'reply'>, input: AnyInput = {}): Promise<unknown> {
    return this.#exchange(route, input, async (url, request) => {
      const response = await this.#accepted(await this.send(url, request));
      const text = await response.text();
      try {
        return route.reply.parse(JSON.parse(text));
      } catch (cause) {
        const detail = `${this.url} gave a reply to ${route.method} ${route.path} that this client cannot read`;
        throw new GateError(problemOf(response.status, 'bad_reply', detail), undefined, { cause });
      }
    });
  }

  /** For a reply that is long or is not JSON. The caller reads `body`; `signal` still ends it. */
  stream<R extends Target>(route: R, ...input: Inputs<R>): Promise<Response>;
  stream(route: Target, input: AnyInput = {}): Promise<Response> {
    return this.#exchange(route, input, async (url, request) => this.#accepted(await this.#open(url, request)));
  }

  /** How a call travels. */
  protected send(url: string, request: Outgoing): Promise<Reply> {
    return this.#open(url, request);
  }

  #open(url: string, request: Outgoing): Promise<Response> {
    // Following a redirect would turn a POST into a GET.
    return (this.#fetch ?? fetch)(url, { ...request, redirect: 'manual' });
  }

  async #accepted<T extends Reply>(reply: T): Promise<T> {
    if (reply.status < 200 || reply.status > 299) throw await refusal(reply, this.url);
    return reply;
  }

  async #exchange<T>(
    route: Target,
    input: AnyInput,
    exchange: (url: string, request: Outgoing) => Promise<T>,
  ): Promise<T> {
    const { signal, retries = this.#retries, resend = route.method === 'GET' } = input;
    const url = this.url + pathOf(route, input);
    const body = input.body === undefined ? undefined : JSON.stringify(input.body);
    const headers = body ? { ...this.#headers, 'content-type': 'application/json' } : this.#headers;

    const attempt = async () => {
      const silence = new AbortController();
      const timer = setTimeout(() => silence.abort(new Error('timed out')), REPLY_TIMEOUT_MS);
      try {
        const either = signal ? AbortSignal.any([signal, silence.signal]) : silence.signal;
        return await exchange(url, { method: route.method, headers, body, signal: either });
      } catch (error) {
        throw error instanceof GateError ? error : networkFailure(error, this.url);
      } finally {
        clearTimeout(timer);
      }
    };
    return withRetries(attempt, { retries, resend, signal });
  }
}

/** Every item of a list, a page at a time. */
export async function* everyItem<T>(
  page: (cursor: string | undefined) => Promise<{ items: T[]; next: string | null }>,
): AsyncGenerator<T> {
  let cursor: string | undefined;
  do {
    const { items, next } = await page(cursor);
    yield* items;
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}
