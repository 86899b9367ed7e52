import { type ClientOptions, type Outgoing, type Reply, ReviewerClient } from '@deedgate/sdk';
import { text } from 'node:stream/consumers';
import { send } from './http';

/** How a client command finds the gate. Whoever typed it would sooner see an error than wait for retries. */
function clientOptions(): ClientOptions {
  const { DEEDGATE_URL: url, DEEDGATE_TOKEN: token } = process.env;
  if (!token?.trim()) throw new Error('Set DEEDGATE_TOKEN to your token from the configuration');
  return { url: url?.trim(), token, retries: 1 };
}

class CommandLineClient extends ReviewerClient {
  protected override async send(url: string, { body, ...options }: Outgoing): Promise<Reply> {
    const response = await send(new URL(url), options, body);
    return {
      status: response.statusCode ?? 0,
      headers: { get: (name) => response.headers[name]?.toString() ?? null },
      text: () => text(response),
    };
  }
}

/** Has `call` and `stream` for any route, besides a reviewer's own methods. */
export const connect = (): ReviewerClient => new CommandLineClient(clientOptions());
