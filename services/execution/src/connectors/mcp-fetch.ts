import type { FetchLike } from '@modelcontextprotocol/client';
import { type Dispatcher, fetch, type Pool } from 'undici';
import { retryAfter } from './exchange';
import { messageOf } from './provider';

/** The call did not reach the server, or the server turned it away unread. */
export class NotDelivered extends Error {
  constructor(
    message: string,
    readonly wait: { retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}

/** Like `exchange`, this writes at most once and knows whether it did. It streams the reply, as MCP needs. */
export const fetchOnce =
  (pool: Pool): FetchLike =>
  async (url, { method, headers, body, signal } = {}) => {
    let written = false;
    const watchWrite: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (request, handler) => {
      const start = handler.onRequestStart?.bind(handler);
      handler.onRequestStart = (controller, context) => {
        if (written) return controller.abort(new Error('the connection was lost'));
        written = true;
        start?.(controller, context);
      };
      return dispatch(request, handler);
    };
    const reply = await fetch(url, {
      method,
      signal,
      headers: [...new Headers(headers)],
      body: typeof body === 'string' ? body : undefined,
      redirect: 'error',
      dispatcher: pool.compose(watchWrite),
    }).catch((error: unknown) => {
      throw written || signal?.aborted ? error : new NotDelivered(messageOf(error));
    });
    if (reply.status !== 429) return reply;
    await reply.body?.cancel();
    throw new NotDelivered('HTTP 429', retryAfter({ headers: Object.fromEntries(reply.headers) }));
  };
