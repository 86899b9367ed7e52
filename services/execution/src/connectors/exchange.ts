import { type Json, parseResultJson, parseRetryAfter } from '@deedgate/contracts';
import { together } from '@deedgate/runtime';
import { isUtf8 } from 'node:buffer';
import { type Dispatcher, Pool } from 'undici';
import type { Outcome } from './connector';
import { messageOf } from './provider';

export interface HttpRequest {
  method: string;
  /** With its query, already encoded. */
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
  /** False if the body broke off, ran out of time or was too long to read. */
  whole: boolean;
}

export type Exchange = HttpReply | { status?: undefined; written: boolean; error: string };

/** Well above what is stored, as a provider's reply may shrink a lot when it is parsed. */
const MOST_BODY_BYTES = 4 * 1024 * 1024;

/**
 * A server that closes an idle connection just as we reuse it looks like one that crashed after acting. So we close
 * first: after a second, which is less than any common server waits, or shortly before the time that it announces.
 */
export const openPool = (url: string) =>
  new Pool(new URL(url).origin, { keepAliveTimeout: 1000, headersTimeout: 0, bodyTimeout: 0, allowH2: false });

class Attempt implements Dispatcher.DispatchHandler {
  private controller?: Dispatcher.DispatchController;
  private head?: Pick<HttpReply, 'status' | 'headers'>;
  private readonly chunks: Buffer[] = [];
  private bytes = 0;
  private over = false;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly resolve: (exchange: Exchange) => void,
    timeoutMs: number,
  ) {
    this.timer = setTimeout(() => this.giveUp(`timed out after ${Math.round(timeoutMs)} ms`), timeoutMs);
  }

  /** undici calls this just before it writes: also when we have given up, and again if it means to resend. */
  onRequestStart(controller: Dispatcher.DispatchController) {
    const late = this.over || this.controller !== undefined;
    this.controller = controller;
    if (late) this.giveUp('the connection was lost');
  }

  onResponseStart(_: unknown, status: number, headers: HttpReply['headers']) {
    if (status >= 200) this.head = { status, headers };
  }

  onResponseData(_: unknown, chunk: Buffer) {
    this.chunks.push(chunk);
    this.bytes += chunk.length;
    if (this.bytes > MOST_BODY_BYTES) this.giveUp('the reply is too long');
  }

  onResponseEnd() {
    this.finish();
  }

  onResponseError(_: unknown, error: Error) {
    this.finish(messageOf(error));
  }

  private giveUp(reason: string) {
    this.finish(reason);
    this.controller?.abort(new Error(reason));
  }

  private finish(error?: string) {
    if (this.over) return;
    this.over = true;
    clearTimeout(this.timer);
    if (!this.head) return this.resolve({ written: this.controller !== undefined, error: error ?? 'no reply' });
    const { status, headers } = this.head;
    this.resolve({ status, headers, body: Buffer.concat(this.chunks, this.bytes), whole: error === undefined });
  }
}

/** Writes a request at most once, follows no redirect, and knows whether a failed one was written. */
export const exchange = (pool: Pool, request: HttpRequest, timeoutMs: number) =>
  new Promise<Exchange>((resolve) => pool.dispatch(request, new Attempt(resolve, timeoutMs))).finally(together);

export function retryAfter({ headers }: Pick<HttpReply, 'headers'>): { retryAfterMs?: number } {
  const retryAfterMs = parseRetryAfter(String(headers['retry-after']));
  return retryAfterMs === undefined ? {} : { retryAfterMs };
}

const utf8 = new TextDecoder();

function resultOf({ body, whole }: HttpReply): Json {
  const text = utf8.decode(body);
  return whole && isUtf8(body) ? parseResultJson(text) : { truncated: true, text };
}

/** What HTTP alone says of whether a call took effect. */
export function outcomeOf(reply: Exchange): Outcome {
  if (reply.status === undefined) return { kind: reply.written ? 'ambiguous' : 'not_sent', error: reply.error };
  if (reply.status < 300) return { kind: 'done', result: resultOf(reply) };
  const error = `HTTP ${reply.status}`;
  if (reply.status === 429) return { kind: 'not_sent', error, ...retryAfter(reply) };
  return { kind: reply.status >= 400 && reply.status < 500 ? 'refused' : 'ambiguous', error, result: resultOf(reply) };
}
