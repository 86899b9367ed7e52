import { type ClientOptions, ReviewerClient } from '@deedgate/sdk';

/** How a client command finds the gate. Whoever typed it would sooner see an error than wait for retries. */
export function clientOptions(): ClientOptions {
  const { DEEDGATE_URL: url, DEEDGATE_TOKEN: token } = process.env;
  if (!token?.trim()) throw new Error('Set DEEDGATE_TOKEN to your token from the configuration');
  return { url: url?.trim(), token, retries: 1 };
}

/** Has `call` and `stream` for any route, besides a reviewer's own methods. */
export const connect = () => new ReviewerClient(clientOptions());
