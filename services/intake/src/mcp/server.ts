import { JsonObject } from '@deedgate/contracts';
import type { Runtime } from '@deedgate/runtime';
import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  McpServer,
  type McpServerFactory,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
  type Transport,
} from '@modelcontextprotocol/server';
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { callTool } from './call';
import type { Caller } from './caller';
import type { Gateway } from './gateway';
import { STATUS_TOOL, toolsFor } from './listing';
import { concealed, UNAVAILABLE } from './results';
import { asksForTasks, tasksFor } from './tasks';

const SERVER_INFO = { name: 'deedgate', version: '1' };
const INSTRUCTIONS =
  'These tools pass through a gate that checks each call, and may ask a person first. A call that waits returns an ' +
  `action_id: do not repeat it, but tell the user, and ask ${STATUS_TOOL} later.`;

const SimpleCall = z.compile(
  z.strictObject({
    name: z.string(),
    arguments: JsonObject.optional(),
    _meta: z.object({ progressToken: z.union([z.string(), z.int()]).optional() }).optional(),
  }),
);

/** Sends a message of the reply: notifications, and last the response. */
export type Send = (message: JSONRPCMessage) => Promise<void>;

/** Serves one message, since nothing is kept between them. */
export class Server {
  private readonly conceal;

  constructor(
    private readonly runtime: Runtime,
    private readonly gateway: Gateway,
  ) {
    this.conceal = concealed(runtime.log);
  }

  /**
   * The library's server takes as long to make, and to check a message again, as the gate takes to judge the call. So
   * it gets only what is not a simple call.
   */
  async serve(caller: Caller, request: JSONRPCRequest, isModern: boolean, send: Send): Promise<void> {
    const withTasks = isModern && asksForTasks(request);
    const params = request.method === 'tools/call' && !withTasks && SimpleCall.safeParse(request.params).data;
    if (!params) return byLibrary(this.factory(caller, withTasks), request, send);

    const response = { jsonrpc: '2.0', id: request.id } as const;
    try {
      const result = await callTool(this.gateway, caller, params, {
        isModern,
        notify: (notification) => send({ jsonrpc: '2.0', ...notification }),
      }).catch(this.conceal);
      const stamps = isModern && {
        resultType: 'complete',
        _meta: { ...result._meta, [SERVER_INFO_META_KEY]: SERVER_INFO },
      };
      await send({ ...response, result: { ...result, ...stamps } });
    } catch {
      await send({ ...response, error: { code: ProtocolErrorCode.InternalError, message: UNAVAILABLE } });
    }
  }

  factory(caller: Caller, withTasks: boolean): McpServerFactory {
    const { runtime, gateway, conceal } = this;
    return ({ era }) => {
      const tasks = withTasks ? tasksFor(gateway, caller, conceal) : undefined;
      const mcp = new McpServer(SERVER_INFO, { instructions: INSTRUCTIONS, extensions: tasks && [tasks] });
      const { server } = mcp;
      server.registerCapabilities({ tools: {} });
      server.setRequestHandler('tools/list', async () => ({
        tools: toolsFor(caller.agent, (await runtime.control.current().catch(conceal)).rulebook),
      }));
      server.setRequestHandler('tools/call', ({ params }, context) =>
        callTool(gateway, caller, params, {
          isModern: era === 'modern',
          notify: context.mcpReq.notify,
          asTask:
            tasks && declaresTasksExtension(context)
              ? (action) => tasks.create(context, { context: { action } })
              : undefined,
        }).catch(conceal),
      );
      return mcp;
    };
  }
}

/**
 * Over a transport that is only a function call. The library's HTTP transport for 2025 ties a session to one process,
 * and the one for 2026 costs several times as much as this.
 */
function byLibrary(servers: McpServerFactory, request: JSONRPCRequest, send: Send): Promise<void> {
  return new Promise((answered, onerror) => {
    const transport: Transport = {
      start: () => Promise.resolve().then(() => transport.onmessage?.(request)),
      send: (message) => send(message).then(() => void ('method' in message || answered())),
      close: () => Promise.resolve(),
    };
    serveStdio(servers, { transport, onerror });
  });
}
