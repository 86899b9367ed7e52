import { jsonBodyOf } from '@deedgate/auth';
import { type Agent, type Json, jsonIn, Problem } from '@deedgate/contracts';
import type { Runtime } from '@deedgate/runtime';
import {
  classifyInboundRequest,
  createMcpHandler,
  isJsonContentType,
  isJSONRPCRequest,
  type JSONRPCRequest,
  localhostAllowedOrigins,
  ProtocolErrorCode,
  type RequestId,
  type McpServerFactory,
  SUPPORTED_PROTOCOL_VERSIONS,
  validateOriginHeader,
} from '@modelcontextprotocol/server';
import type { FastifyRequest } from 'fastify';
import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable } from 'node:stream';
import { z } from 'zod';
import type { Intake } from '../intake';
import { type Caller, callerOf } from './caller';
import { Gateway } from './gateway';
import { refusal } from './results';
import { type Send, Server } from './server';

interface Answer {
  status: number;
  /** One JSON document, or an event stream. */
  body?: string | Readable;
  /** Given to a client of 2025 at its handshake. It only names a run, so nothing is kept of it. */
  session?: string;
}

const errorAnswer = (status: number, id: RequestId | null, code: number, message: string, data?: unknown): Answer => ({
  status,
  body: JSON.stringify({ jsonrpc: '2.0', id, error: { code, message, data } }),
});

const Addressed = z.object({ id: z.union([z.string(), z.int()]), method: z.string() });

/** What a lenient parser makes of a message: enough to tell its sender which one was refused. */
function addressOf({ body }: FastifyRequest): Partial<z.infer<typeof Addressed>> {
  return Addressed.safeParse(jsonIn(String(body))).data ?? {};
}

/** A call is refused with a result, which reaches the model, so that it can follow the advice. */
function refused(request: FastifyRequest, { status, message }: Problem): Answer {
  const { id, method } = addressOf(request);
  if (method === 'tools/call' && status === 400) {
    const result = { ...refusal(`${message}. Nothing was done.`), resultType: 'complete' };
    return { status: 200, body: JSON.stringify({ jsonrpc: '2.0', id, result }) };
  }
  const unreadable = id === undefined && status === 400;
  return errorAnswer(
    status,
    id ?? null,
    unreadable ? ProtocolErrorCode.ParseError : ProtocolErrorCode.InvalidRequest,
    message,
  );
}

/** The reply to one request. It becomes an event stream only if a notification comes before the response. */
function replyOf(serve: (send: Send) => Promise<void>): Promise<string | Readable> {
  return new Promise((resolve, reject) => {
    let events: PassThrough | undefined;
    serve((message) => {
      const [json, isResponse] = [JSON.stringify(message), !('method' in message)];
      if (!isResponse) events ??= new PassThrough();
      events?.write(`event: message\ndata: ${json}\n\n`);
      if (isResponse) events?.end();
      return Promise.resolve(resolve(events ?? json));
    }).catch(reject);
  });
}

const header = ({ headers }: FastifyRequest, name: string) => headers[name]?.toString();

/** A call of 2026 whose headers say just what its body says, which leaves the HTTP handler nothing to check. */
const isPlainCall = (request: FastifyRequest, { method, params }: JSONRPCRequest) =>
  method === 'tools/call' &&
  header(request, 'mcp-protocol-version') === '2026-07-28' &&
  header(request, 'mcp-method') === method &&
  header(request, 'mcp-name') === params?.['name'];

async function byHandler(servers: McpServerFactory, request: FastifyRequest, parsedBody: Json): Promise<Answer> {
  const headers = ['content-type', 'mcp-protocol-version', 'mcp-method', 'mcp-name'].flatMap((name) => {
    const value = header(request, name);
    return value === undefined ? [] : [[name, value]];
  });
  const handler = createMcpHandler(servers, { legacy: 'reject' });
  const response = await handler.fetch(new Request('http://gate/mcp', { method: 'POST', headers }), { parsedBody });
  return { status: response.status, body: await response.text() };
}

/** Streamable HTTP, for the revisions of 2025 and of 2026. */
export class Endpoint {
  private readonly server;

  constructor(runtime: Runtime, intake: Intake) {
    this.server = new Server(runtime, new Gateway(runtime, intake));
  }

  async answer(agent: Agent, request: FastifyRequest): Promise<Answer> {
    try {
      if (!validateOriginHeader(request.headers.origin, localhostAllowedOrigins()).ok)
        throw new Problem(403, 'forbidden', 'A web page on another host may not call this endpoint.');
      if (!isJsonContentType(request.headers['content-type']))
        throw new Problem(415, 'invalid_request', 'Content-Type must be application/json.');
      return await this.route(callerOf(agent, request.raw), request, jsonBodyOf(request));
    } catch (error) {
      if (error instanceof Problem) return refused(request, error);
      throw error;
    }
  }

  private async route(caller: Caller, request: FastifyRequest, body: Json): Promise<Answer> {
    const serve = (message: JSONRPCRequest, isModern: boolean) =>
      replyOf((send) => this.server.serve(caller, message, isModern, send));
    const version = header(request, 'mcp-protocol-version');
    const route = classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader: version, body });
    if (route.kind === 'modern' && route.messageKind === 'request') {
      const { message } = route;
      if (isPlainCall(request, message)) return { status: 200, body: await serve(message, true) };
      if (message.method === 'subscriptions/listen')
        return errorAnswer(404, message.id, ProtocolErrorCode.MethodNotFound, 'The gate announces no changes.');
    }
    if (route.kind !== 'legacy')
      return byHandler(this.server.factory({ ...caller, streams: false }, true), request, body);
    if (Array.isArray(body))
      return errorAnswer(400, null, ProtocolErrorCode.InvalidRequest, 'Send one message in a request, not a batch.');
    if (!isJSONRPCRequest(body)) return { status: 202 };
    const opens = body.method === 'initialize';
    if (!opens && version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version))
      return errorAnswer(400, body.id, ProtocolErrorCode.InvalidRequest, `Unsupported protocol version: ${version}`);
    return { status: 200, body: await serve(body, false), session: opens ? randomUUID() : undefined };
  }
}
