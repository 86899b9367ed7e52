import { isJsonObject, isOpen, Problem, validate } from '@deedgate/contracts';
import type { CallToolRequestParams, CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Caller } from './caller';
import type { Gateway } from './gateway';
import { CANCEL_TOOL, STATUS_TOOL } from './listing';
import { type Notify, progressFor } from './progress';
import { refusal, resultOf, withStructureAsText } from './results';

/** What the client of one call can be given. */
export interface Client {
  notify: Notify;
  /** The revisions of 2025 allow only an object as structured content. */
  isModern: boolean;
  asTask?: (actionId: string) => Promise<CallToolResult>;
}

const ById = z.object({ action_id: z.string().trim() });

async function outcomeAsResult(
  gateway: Gateway,
  caller: Caller,
  { name, arguments: args = {}, _meta }: CallToolRequestParams,
  { notify, asTask }: Client,
): Promise<CallToolResult> {
  if (name === CANCEL_TOOL) {
    return { ...resultOf(await gateway.cancel(caller, validate(ById, args).action_id)), isError: false };
  }
  let outcome;
  if (name === STATUS_TOOL) outcome = await gateway.status(caller, validate(ById, args).action_id);
  else {
    const progress = caller.streams ? progressFor(_meta?.progressToken, notify) : undefined;
    outcome = await gateway.call(caller, { name, args, progress });
    if (asTask && isOpen(outcome.state.status)) return asTask(outcome.state.id);
    outcome = await gateway.linger(outcome, progress);
  }
  if (outcome.later || outcome.duplicate) await gateway.beforeDelivery(caller, outcome.state);
  return resultOf(outcome);
}

/** Answers `tools/call`. What the caller did wrong is a result, so that it reaches the model. */
export async function callTool(
  gateway: Gateway,
  caller: Caller,
  params: CallToolRequestParams,
  client: Client,
): Promise<CallToolResult> {
  try {
    const result = await outcomeAsResult(gateway, caller, params, client);
    const { structuredContent } = result;
    if (structuredContent === undefined || isJsonObject(structuredContent)) return result;
    return {
      ...result,
      content: withStructureAsText(result),
      structuredContent: client.isModern ? structuredContent : { result: structuredContent },
    };
  } catch (error) {
    if (error instanceof Problem) return refusal(error.message);
    throw error;
  }
}
