import { Json, jsonIn } from '@deedgate/contracts';
import { type RunState, type RunToolApprovalItem, type Tool, tool, type Usage } from '@openai/agents';
import type { RequestOptions } from '../action-client';
import type { AgentRun } from '../agent-run';
import { type GatedTool, Handover, outcomeOf, type ToolOptions, toolsOf, turnedDown, waits } from '../gated-tool';

function asAgentsTool(gated: GatedTool): Tool {
  const handover = new Handover();
  const made = tool({
    name: gated.name,
    description: gated.description,
    // Strict mode would make every argument required. The gate checks the schema.
    strict: false,
    parameters: { type: 'object', properties: {}, required: [], additionalProperties: true },
    // A paused call stays paused until the state marks it: the SDK cannot load a state in which one ran unmarked.
    needsApproval:
      gated.hasEffect &&
      (async (_context, input, callId) =>
        (await gated.earlier(callId, input)) !== undefined || handover.mustPause(callId, gated.start(callId, input))),
    async execute(input, _context, details) {
      const callId = details?.toolCall?.callId;
      const answer = await (handover.take(callId) ?? gated.resume(callId, input, details?.signal));
      return JSON.stringify(outcomeOf(await gated.settle(answer, details?.signal)));
    },
  });
  // The SDK's type admits fewer schemas than the API does.
  Object.assign(made.parameters, gated.schema);
  return made;
}

/** The gate's tools for an `Agent`. A call that waits for a person interrupts the run. */
export async function gatedTools(run: AgentRun, options?: ToolOptions): Promise<Tool[]> {
  return [...(await toolsOf(run, options)).values()].map(asAgentsTool);
}

type Paused = Pick<RunState<unknown, never>, 'getInterruptions' | 'approve' | 'reject'>;

/**
 * Waits until the gate has settled each of its calls that the run is paused on, and marks them in the state, which can
 * then be run again. With `wait: false` it marks only what is settled now. Gives the interruptions left unmarked.
 */
export async function awaitApprovals(
  run: AgentRun,
  state: Paused,
  { signal, wait = true }: RequestOptions & { wait?: boolean } = {},
): Promise<RunToolApprovalItem[]> {
  const tools = await toolsOf(run);
  const unmarked: RunToolApprovalItem[] = [];
  for (const item of state.getInterruptions()) {
    const call = item.rawItem;
    const gated = call.type === 'function_call' && tools.get(call.name);
    if (!gated) {
      unmarked.push(item);
      continue;
    }
    // The SDK also pauses on arguments that are not JSON.
    const now = await gated.resume(call.callId, jsonIn(call.arguments), signal);
    const answer = wait ? await gated.settle(now, signal) : now;
    if (waits(answer)) unmarked.push(item);
    else if (turnedDown(answer)) state.reject(item, { message: JSON.stringify(outcomeOf(answer)) });
    else state.approve(item);
  }
  return unmarked;
}

interface Finished {
  state: { usage: Usage };
  interruptions: readonly unknown[];
  lastAgent?: { model: unknown };
  finalOutput?: unknown;
}

/** Reports the model, the tokens so far, and the answer. */
export async function report(run: AgentRun, result: Finished): Promise<void> {
  const model = result.lastAgent?.model;
  const { inputTokens, outputTokens } = result.state.usage;
  await run.report({
    model: typeof model === 'string' && model !== '' ? model : undefined,
    cost: { input_tokens: inputTokens, output_tokens: outputTokens },
    ...(result.interruptions.length === 0 && {
      final_answer: Json.optional().parse(result.finalOutput),
      stop_reason: 'completed',
    }),
  });
}
