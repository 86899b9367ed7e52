import { isOpen, Problem, validate } from '@deedgate/contracts';
import type { Runtime } from '@deedgate/runtime';
import {
  type CallToolRequestParams,
  type CallToolResult,
  McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { declaresTasksExtension, type TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import type { Caller } from './caller';
import type { Gateway } from './gateway';
import { CANCEL_TOOL, STATUS_TOOL, toolsFor } from './listing';
import { progressFor } from './progress';
import { concealed, refusal, resultOf } from './results';
import { tasksFor } from './tasks';

const INSTRUCTIONS =
  'These tools pass through a gate that checks each call, and may ask a person first. A call that waits returns an ' +
  `action_id: do not repeat it, but tell the user, and ask ${STATUS_TOOL} later.`;

const ById = z.object({ action_id: z.string().trim() });

async function callTool(
  gateway: Gateway,
  caller: Caller,
  { name, arguments: args = {} }: CallToolRequestParams,
  context: ServerContext,
  tasks?: TasksExtension,
): Promise<CallToolResult> {
  if (name === CANCEL_TOOL) {
    return { ...resultOf(await gateway.cancel(caller, validate(ById, args).action_id)), isError: false };
  }
  let outcome;
  if (name === STATUS_TOOL) outcome = await gateway.status(caller, validate(ById, args).action_id);
  else {
    const progress = caller.streams ? progressFor(context) : undefined;
    outcome = await gateway.call(caller, { name, args, progress });
    if (tasks && isOpen(outcome.state.status) && declaresTasksExtension(context)) {
      return tasks.create(context, { context: { action: outcome.state.id } });
    }
    outcome = await gateway.linger(outcome, progress);
  }
  if (outcome.later || outcome.duplicate) await gateway.beforeDelivery(caller, outcome.state);
  return resultOf(outcome);
}

/** An MCP server for one message. */
export function serverFor(runtime: Runtime, gateway: Gateway, caller: Caller, withTasks: boolean): McpServer {
  const conceal = concealed(runtime.log);
  const tasks = withTasks ? tasksFor(gateway, caller, conceal) : undefined;
  const mcp = new McpServer(
    { name: 'deedgate', version: '1' },
    { instructions: INSTRUCTIONS, extensions: tasks && [tasks] },
  );
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', async () => ({
    tools: toolsFor(caller.agent, (await runtime.control.current().catch(conceal)).rulebook),
  }));
  server.setRequestHandler('tools/call', ({ params }, context) =>
    callTool(gateway, caller, params, context, tasks).then(
      (result) => server.projectCallToolResult(result, undefined),
      (error: unknown) => (error instanceof Problem ? refusal(error.message) : conceal(error)),
    ),
  );
  return mcp;
}
