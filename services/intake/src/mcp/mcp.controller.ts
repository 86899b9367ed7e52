import { Call, type CallOf, Serves } from '@deedgate/auth';
import { mcpRoutes } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Intake } from '../intake';
import { EVENT_STREAM } from './caller';
import type { Endpoint } from './endpoint';

function onlyPost(reply: FastifyReply) {
  reply.code(405).header('allow', 'POST');
  return { jsonrpc: '2.0', id: null, error: { code: -32000, message: 'This endpoint takes only POST.' } };
}

@Controller()
export class McpController {
  /** The MCP library is loaded by the first message, so a gate that gets none never pays for it. */
  private endpoint?: Promise<Endpoint>;

  constructor(
    private readonly runtime: Runtime,
    private readonly intake: Intake,
  ) {}

  @Serves(mcpRoutes.mcp)
  async post(@Call() { principal, request, reply }: CallOf<typeof mcpRoutes.mcp>) {
    this.endpoint ??= import('./endpoint').then(({ Endpoint }) => new Endpoint(this.runtime, this.intake));
    const { status, body, session } = await (await this.endpoint).answer(principal, request);
    reply.code(status);
    if (session) reply.header('mcp-session-id', session);
    if (typeof body === 'string') reply.type('application/json');
    else if (body) reply.type(EVENT_STREAM).headers({ 'cache-control': 'no-cache', 'x-accel-buffering': 'no' });
    return body;
  }

  @Serves(mcpRoutes.mcpStream)
  stream(@Call() { reply }: CallOf<typeof mcpRoutes.mcpStream>) {
    return onlyPost(reply);
  }

  @Serves(mcpRoutes.mcpEnd)
  end(@Call() { reply }: CallOf<typeof mcpRoutes.mcpEnd>) {
    return onlyPost(reply);
  }
}
