import { type ClientOptions, type Outgoing, type Reply, ReviewerClient } from '@deedgate/sdk';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';

/** How a client command finds the gate. Whoever typed it would sooner see an error than wait for retries. */
function clientOptions(): ClientOptions {
  const { DEEDGATE_URL: url, DEEDGATE_TOKEN: token } = process.env;
  if (!token?.trim()) throw new Error('Set DEEDGATE_TOKEN to your token from the configuration');
  return { url: url?.trim(), token, retries: 1 };
}

/** Loading Node's `fetch` takes longer than all the rest of a command. */
class CommandLineClient extends ReviewerClient {
  protected override async send(url: string, { body, ...options }: Outgoing): Promise<Reply> {
    // An import would read every export of node:http, and on Node 22 its WebSocket loads `fetch` after all.
    const { request } = url.startsWith('https:')
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(url, options, resolve).on('error', reject).end(body),
    );
    return {
      status: response.statusCode ?? 0,
      headers: { get: (name) => response.headers[name]?.toString() ?? null },
      text: () => text(response),
    };
  }
}

/** Has `call` and `stream` for any route, besides a reviewer's own methods. */
export const connect = (): ReviewerClient => new CommandLineClient(clientOptions());
