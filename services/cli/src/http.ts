import type { IncomingMessage, RequestOptions } from 'node:http';

/** One request, without Node's `fetch`, which takes longer to load than all the rest of a command. */
export function send(url: URL, options: RequestOptions, body?: string | Buffer): Promise<IncomingMessage> {
  // An import would read every export of node:http, and on Node 22 its WebSocket loads `fetch` after all.
  const { request } = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  return new Promise((resolve, reject) => {
    const sent = request(url, options, resolve);
    // The default agent has a timeout of its own, which must not end a long wait.
    if (options.timeout) sent.on('timeout', () => sent.destroy(new Error('no answer in time')));
    sent.on('error', reject).end(body);
  });
}
