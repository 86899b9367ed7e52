import { JsonObject } from '@deedgate/contracts';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { z } from 'zod';

/**
 * Throw this only when it is certain that nothing was changed: the action is then `failed`, and may be tried again.
 * Any other error leaves it `unknown`. The agent sees the message.
 */
export class NotPerformed extends Error {
  override readonly name = 'NotPerformed';
}

export interface ToolCall {
  actionId: string;
  userId: string;
  /** The same on each delivery of one effect. Pass it on to a provider that takes one. */
  idempotencyKey: string;
}

/** Declared as a method so that a function may name the narrower payload that the tool's schema guarantees. */
export type ToolFunction = { perform(payload: JsonObject, call: ToolCall): unknown }['perform'];

export interface WebhookOptions {
  /** The connector's `whsec_…`, or several during a rotation. */
  secret: string | string[] | undefined;
  tools: Record<string, ToolFunction>;
  /** Gets each error that left an outcome unknown. Its text is not sent to the gate. */
  onError?: (error: unknown, call: ToolCall & { tool: string }) => void;
}

export interface WebhookHandler {
  /** For Next.js, Hono, Bun, Deno and the like. */
  fetch: (request: Request) => Promise<Response>;
  /** For `node:http`, and for Express ahead of any body parser. */
  node: (request: IncomingMessage, response: ServerResponse) => void;
}

const Delivery = z.object({ request_id: z.string(), tool: z.string(), payload: JsonObject, user_id: z.string() });

/** Three times what the gate takes in. */
const MOST_BYTES = 1024 * 1024;
const HEADERS = { 'content-type': 'application/json' };

interface Reply {
  status: number;
  body: string;
}

interface Incoming {
  method: string | undefined;
  header: (name: string) => string;
  chunks: AsyncIterable<Uint8Array> | Uint8Array[];
}

const refuse = (status: number, error: string): Reply => ({ status, body: JSON.stringify({ error }) });

const exactly = (_key: string, value: unknown) => (typeof value === 'bigint' ? value.toString() : value);

async function readAtMost(chunks: Incoming['chunks']): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = '';
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > MOST_BYTES) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}

function verified(verifiers: Webhook[], body: string, header: Incoming['header']): unknown {
  const headers = Object.fromEntries(
    ['webhook-id', 'webhook-timestamp', 'webhook-signature'].map((name) => [name, header(name)]),
  );
  let failure: unknown;
  for (const verifier of verifiers) {
    try {
      return verifier.verify(body, headers);
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

const logError: NonNullable<WebhookOptions['onError']> = (error, { tool, actionId }) =>
  console.error(`${tool} threw, so the outcome of ${actionId} is unknown:`, error);

/** Serves the user's own functions as a webhook connector. Only calls that the gate signed reach them. */
export function webhookHandler({ secret, tools, onError = logError }: WebhookOptions): WebhookHandler {
  const secrets = [secret ?? []].flat();
  if (secrets.length === 0 || !secrets.every((one) => one.trim().startsWith('whsec_'))) {
    throw new TypeError('`secret` must be the secret of the connector, which starts with whsec_');
  }
  const verifiers = secrets.map((one) => new Webhook(one));
  const functions = new Map(Object.entries(tools));

  async function answer({ method, header, chunks }: Incoming): Promise<Reply> {
    if (method !== 'POST') return refuse(405, 'Only POST is served');
    const body = await readAtMost(chunks);
    if (body === undefined) return refuse(413, 'The body is too large');
    if (body === '') return refuse(400, 'The body is empty; a body parser may have read it before this handler');
    let delivery: z.infer<typeof Delivery> | undefined;
    try {
      delivery = Delivery.safeParse(verified(verifiers, body, header)).data;
    } catch (error) {
      return refuse(401, `The signature does not hold (${String(error)})`);
    }
    if (!delivery) return refuse(400, 'The body is not a call from the gate');

    const { tool, payload, request_id: actionId, user_id: userId } = delivery;
    const perform = functions.get(tool);
    if (!perform) return refuse(404, `This endpoint has no function for ${tool}`);
    // The gate sends the same key in Idempotency-Key, but only this header is signed.
    const call = { actionId, userId, idempotencyKey: header('webhook-id') };
    try {
      return { status: 200, body: JSON.stringify((await perform(payload, call)) ?? null, exactly) };
    } catch (error) {
      if (error instanceof NotPerformed) return refuse(422, error.message);
      onError(error, { ...call, tool });
      return refuse(500, 'The function threw; its own log has the cause');
    }
  }

  return {
    async fetch(request) {
      const header = (name: string) => request.headers.get(name) ?? '';
      const chunks = request.bodyUsed ? [] : (request.body ?? []);
      const { status, body } = await answer({ method: request.method, header, chunks });
      return new Response(body, { status, headers: HEADERS });
    },
    node(request, response) {
      const header = (name: string) => String(request.headers[name] ?? '');
      const chunks = request.readableEnded ? [] : request.iterator({ destroyOnReturn: false });
      answer({ method: request.method, header, chunks }).then(
        ({ status, body }) => response.writeHead(status, HEADERS).end(body),
        () => response.destroy(),
      );
    },
  };
}
