import { isJsonObject, jsonIn, type JsonObject } from '@deedgate/contracts';
import { DEFAULT_URL } from '@deedgate/sdk';
import { createParser } from 'eventsource-parser';
import type { OutgoingHttpHeaders } from 'node:http';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { tuneEngine } from '../engine';
import { send } from '../http';
import { print } from '../terminal';

/** The gate answers every call within about half a minute. */
const TIMEOUT_MS = 55_000;
const NOT_REACHED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH'];

/** Any field may be missing, or of another type: what is wrong with a message is for the gate to say. */
const fieldsOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
const peek = (line: string) => fieldsOf(jsonIn(line));

/** Node writes a header's characters as single bytes. */
const asBytes = (value: string) => Buffer.from(value).toString('latin1');

/** Leaves out what cannot stand in a header; the gate then says what is wrong with the message. */
const fitting = (headers: Record<string, unknown>) =>
  Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      typeof value === 'string' && /^\P{Cc}{1,1024}$/u.test(value) ? [[name, asBytes(value)]] : [],
    ),
  );

function settings() {
  const { DEEDGATE_URL, DEEDGATE_TOKEN: token, DEEDGATE_USER: user, DEEDGATE_RUN: run } = process.env;
  if (!token?.trim()) throw new Error("Set DEEDGATE_TOKEN to your agent's token from the configuration");
  const base = DEEDGATE_URL?.trim().replace(/(\/mcp)?\/*$/, '') || DEFAULT_URL;
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base))
    throw new Error(`DEEDGATE_URL must be the address of the gate, such as ${DEFAULT_URL}`);
  const headers: OutgoingHttpHeaders = {
    authorization: `Bearer ${token.trim()}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    // This process is the connection, in either revision, and outlives a restart of the gate.
    'mcp-session-id': randomUUID(),
    ...(user?.trim() && { 'deedgate-user': asBytes(user.trim()) }),
    ...(run?.trim() && { 'deedgate-run': asBytes(run.trim()) }),
  };
  return { url: new URL(`${base}/mcp`), headers };
}

/** Gives the response, and passes on the notifications that come before it. */
async function post(url: URL, headers: OutgoingHttpHeaders, body: Buffer, notify: (line: string) => void) {
  const response = await send(url, { method: 'POST', headers, timeout: TIMEOUT_MS }, body);
  const status = response.statusCode ?? 0;
  if (!response.headers['content-type']?.startsWith('text/event-stream')) return { status, body: await text(response) };
  let last: string | undefined;
  const parser = createParser({ onEvent: ({ data }) => (peek(data).method ? notify(data) : (last = data)) });
  for await (const chunk of response.setEncoding('utf8')) parser.feed(String(chunk));
  if (last === undefined) throw new Error('its reply broke off');
  // The official client's version 1 reports an error for a notification that it reads together with the response.
  await sleep(1);
  return { status, body: last };
}

function whyUnanswered(error: unknown, { origin }: URL): string {
  const cause = error instanceof Error ? String('code' in error ? error.code : error.message) : '';
  return NOT_REACHED.includes(cause)
    ? `The gate at ${origin} cannot be reached (${cause}), so nothing was done. Start it with "deedgate serve", or mend DEEDGATE_URL.`
    : `The gate at ${origin} did not answer (${cause}), and may or may not have recorded this. The same call is safe to send again.`;
}

function whyRefused(status: number, { detail }: JsonObject, { origin }: URL): string {
  if (status === 401 || status === 403) return `DEEDGATE_TOKEN is not the token of an agent of the gate at ${origin}.`;
  return `The gate at ${origin} answered ${status}${typeof detail === 'string' ? `: ${detail}` : '.'}`;
}

/** A call fails with a result, which reaches the model and through it the user. */
function failure({ id = null, method }: JsonObject, message: string): string {
  process.stderr.write(`deedgate: ${message}\n`);
  const result = { content: [{ type: 'text', text: message }], isError: true, resultType: 'complete' };
  const outcome = method === 'tools/call' ? { result } : { error: { code: -32603, message } };
  return JSON.stringify({ jsonrpc: '2.0', id, ...outcome });
}

/** Passes each line on byte for byte, so that the gate judges what the client wrote, with no number rounded here. */
export function bridge(): void {
  const { url, headers } = settings();
  tuneEngine();
  const awaited = new Set<JsonObject>();
  let agreedVersion: unknown;

  async function forward(line: Buffer, message: JsonObject): Promise<string> {
    const { method } = message;
    const params = fieldsOf(message.params);
    const version = fieldsOf(params._meta)['io.modelcontextprotocol/protocolVersion'];
    const routing = fitting({
      'mcp-protocol-version': version ?? (method === 'initialize' ? undefined : agreedVersion),
      'mcp-method': method,
      'mcp-name': params.name ?? params.taskId,
    });
    const { status, body } = await post(
      url,
      { ...headers, ...routing },
      line,
      (notice) => awaited.has(message) && print(notice),
    );
    const reply = peek(body);
    if (method === 'initialize') agreedVersion = fieldsOf(reply.result).protocolVersion;
    return reply.jsonrpc === '2.0' ? body : failure(message, whyRefused(status, reply, url));
  }

  process.stdin.setEncoding('latin1');
  createInterface({ input: process.stdin, crlfDelay: Infinity }).on('line', (bytes) => {
    const line = Buffer.from(bytes, 'latin1');
    const written = line.toString().trim();
    const message = peek(written);
    if (message.method === 'notifications/cancelled') {
      for (const each of awaited) if (each.id === fieldsOf(message.params).requestId) awaited.delete(each);
    }
    // The gate acts on no notification.
    if (!written || (message.method !== undefined && message.id === undefined)) return;
    awaited.add(message);
    void forward(line, message)
      .catch((error: unknown) => failure(message, whyUnanswered(error, url)))
      .then((reply) => awaited.delete(message) && print(reply));
  });
}
