import {
  type Agent,
  asJsonObject,
  hasEffect,
  isJsonObject,
  type Json,
  type JsonObject,
  REASON_ARGUMENT,
  type Rulebook,
  type Tool,
} from '@deedgate/contracts';
import { grantedTools } from '@deedgate/rules';
import type { Tool as McpTool } from '@modelcontextprotocol/server';

export const STATUS_TOOL = 'deedgate_status';
export const CANCEL_TOOL = 'deedgate_cancel';

const BY_ID = {
  type: 'object',
  required: ['action_id'],
  properties: { action_id: { type: 'string', description: 'The action_id that the call returned.' } },
} satisfies McpTool['inputSchema'];

const OWN_TOOLS: McpTool[] = [
  {
    name: STATUS_TOOL,
    description:
      'Find out what came of a call that was still waiting, and get its result. A person may take minutes or hours: ' +
      'if it still waits, tell the user and go on with other work.',
    inputSchema: BY_ID,
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
  {
    name: CANCEL_TOOL,
    description: 'Withdraw a call that is still waiting, so that it never runs.',
    inputSchema: BY_ID,
    annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false },
  },
];

/** Clients of 2025 refuse the whole list if one property's schema is `true` or `false`. */
const asObject = (schema: Json) => (isJsonObject(schema) ? schema : schema ? {} : { not: {} });

/** `x-mcp-header` has a client copy an argument into a header. That is for the upstream server, not for the gate. */
const withoutHeaderHints = (schema: JsonObject) =>
  asJsonObject(schema, (key, is) => (key === 'x-mcp-header' && typeof is === 'string' ? undefined : is));

function inputSchemaOf(tool: Tool, needsReason: boolean): McpTool['inputSchema'] {
  const input = withoutHeaderHints(tool.input);
  const schema: McpTool['inputSchema'] = { ...input, type: 'object' };
  if (isJsonObject(input.properties)) {
    schema.properties = Object.fromEntries(Object.entries(input.properties).map(([key, is]) => [key, asObject(is)]));
  }
  if (needsReason) {
    const reason = { type: 'string', description: 'Why this should be done, for the person who decides.' };
    schema.properties = { ...schema.properties, [REASON_ARGUMENT]: reason };
    schema.required = [...(schema.required ?? []), REASON_ARGUMENT];
  }
  return schema;
}

/** Hints come from the rulebook. There is no output schema, since a call that waits or is denied would break it. */
export function toolsFor(agent: Agent, rulebook: Rulebook | undefined): McpTool[] {
  const granted = grantedTools(rulebook, agent.id).map(([name, tool]): McpTool => {
    const effect = hasEffect(tool.risk);
    return {
      name,
      description: tool.description ?? name,
      inputSchema: inputSchemaOf(tool, effect && agent.boundary === 'review-only'),
      annotations: effect
        ? { readOnlyHint: false, destructiveHint: tool.reversibility !== 'reversible', idempotentHint: tool.repeatable }
        : { readOnlyHint: true },
    };
  });
  return [...granted, ...OWN_TOOLS];
}
