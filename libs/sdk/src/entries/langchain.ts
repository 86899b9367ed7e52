import { AIMessage, type BaseMessage } from '@langchain/core/messages';
import { type StructuredToolInterface, tool, type ToolRunnableConfig } from '@langchain/core/tools';
import { GraphInterrupt } from '@langchain/langgraph';
import type { AgentRun } from '../agent-run';
import { type Answer, type GatedTool, outcomeOf, type ToolOptions, toolsOf, waits } from '../gated-tool';

export interface LangChainOptions extends ToolOptions {
  /** False makes a call wait in place, for a graph without a checkpointer. Outside a graph it always does. */
  interrupt?: boolean;
}

/** Names one step of a graph, and stays the same when that step is run again. */
function stepOf(config: ToolRunnableConfig): string | undefined {
  const step = config.metadata?.langgraph_checkpoint_ns;
  return typeof step === 'string' ? step : undefined;
}

function asLangChainTool(
  gated: GatedTool,
  starting: Set<Promise<Answer>>,
  interrupt: boolean,
): StructuredToolInterface {
  const call = async (input: unknown, config: ToolRunnableConfig) => {
    const { toolCall, signal } = config;
    const step = stepOf(config);
    // LangGraph resumes by running the whole step again, finished calls and all.
    const started =
      step === undefined
        ? gated.start(toolCall?.id, input, signal)
        : gated.resume(`${toolCall?.id ?? ''}@${step}`, input, signal);
    starting.add(started);
    const answer = await started.finally(() => starting.delete(started));
    if (!waits(answer) || !interrupt || step === undefined)
      return JSON.stringify(outcomeOf(await gated.settle(answer, signal)));

    // The first interrupt ends the step, so the turn's other calls must reach the gate before it.
    await Promise.allSettled(starting);
    // Not `interrupt()`, which hands out resume values by position, and so to the wrong call when decisions come out of
    // order. The gate holds the answer, and resuming needs no value.
    throw new GraphInterrupt([{ id: answer.id, value: { deedgate: { tool: gated.name, ...outcomeOf(answer) } } }]);
  };
  return tool(call, {
    name: gated.name,
    description: gated.description,
    schema: gated.schema,
    verboseParsingErrors: true,
  });
}

/**
 * The gate's tools for LangChain and LangGraph. A call that waits for a person interrupts the graph: after
 * `await run.settled()`, invoke it again with `null`.
 */
export async function gatedTools(
  run: AgentRun,
  { interrupt = true, ...options }: LangChainOptions = {},
): Promise<StructuredToolInterface[]> {
  const starting = new Set<Promise<Answer>>();
  return [...(await toolsOf(run, options)).values()].map((gated) => asLangChainTool(gated, starting, interrupt));
}

/** Reports the model, the tokens so far, and the answer, from a graph's state. */
export async function report(run: AgentRun, { messages }: { messages: BaseMessage[] }): Promise<void> {
  const turns = messages.filter((message) => AIMessage.isInstance(message));
  const last = turns.at(-1);
  const total = (kind: 'input_tokens' | 'output_tokens') =>
    turns.reduce((sum, turn) => sum + (turn.usage_metadata?.[kind] ?? 0), 0);
  await run.report({
    model: last?.response_metadata.model_name,
    cost: { input_tokens: total('input_tokens'), output_tokens: total('output_tokens') },
    ...(last && !last.tool_calls?.length && { final_answer: last.text, stop_reason: 'completed' }),
  });
}
