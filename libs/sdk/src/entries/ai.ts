import {
  type GenerateTextResult,
  jsonSchema,
  type ModelMessage,
  type Tool,
  type ToolApprovalResponse,
  type ToolModelMessage,
  type ToolSet,
} from 'ai';
import type { RequestOptions } from '../action-client';
import type { AgentRun } from '../agent-run';
import {
  type GatedTool,
  Handover,
  type Outcome,
  outcomeOf,
  type ToolOptions,
  toolsOf,
  turnedDown,
} from '../gated-tool';

const partsOf = (message: ModelMessage | undefined) =>
  message && (message.role === 'assistant' || message.role === 'tool') && typeof message.content !== 'string'
    ? message.content
    : [];

/** Each approval request in a conversation, with its tool call. */
function approvalRequests(messages: ModelMessage[]) {
  return messages.flatMap((message) => {
    const parts = partsOf(message);
    return parts.flatMap((request) => {
      if (request.type !== 'tool-approval-request') return [];
      const call = parts.find((part) => part.type === 'tool-call' && part.toolCallId === request.toolCallId);
      return call?.type === 'tool-call' ? [{ approvalId: request.approvalId, call }] : [];
    });
  });
}

const answeredIn = (messages: ModelMessage[]) =>
  new Set(
    messages
      .flatMap((message) => [...partsOf(message)])
      .flatMap((part) => (part.type === 'tool-approval-response' ? part.approvalId : [])),
  );

/** Some providers number each turn's calls from the start, so the id alone does not tell. */
function isResumed(toolCallId: string, messages: ModelMessage[]): boolean {
  const last = messages.slice(-1);
  const hasResult = partsOf(last[0]).some((part) => part.type === 'tool-result' && part.toolCallId === toolCallId);
  const answered = answeredIn(last);
  return (
    !hasResult &&
    approvalRequests(messages).some(
      ({ approvalId, call }) => call.toolCallId === toolCallId && answered.has(approvalId),
    )
  );
}

function asAiTool(gated: GatedTool): Tool<unknown, Outcome> {
  const handover = new Handover();
  return {
    description: gated.description,
    inputSchema: jsonSchema(gated.schema),
    // The SDK asks again on resuming, and takes "no" to mean that the approval was forged.
    needsApproval:
      gated.hasEffect &&
      ((input, { toolCallId, messages }) =>
        isResumed(toolCallId, messages) || handover.mustPause(toolCallId, gated.start(toolCallId, input))),
    async execute(input, { toolCallId, abortSignal }) {
      const answer = await (handover.take(toolCallId) ?? gated.resume(toolCallId, input, abortSignal));
      return outcomeOf(await gated.settle(answer, abortSignal));
    },
  };
}

/** The gate's tools for `generateText` and `streamText`. A call that waits for a person ends in an approval request. */
export async function gatedTools(
  run: AgentRun,
  options?: ToolOptions,
): Promise<Record<string, Tool<unknown, Outcome>>> {
  const tools = await toolsOf(run, options);
  return Object.fromEntries([...tools].map(([name, gated]) => [name, asAiTool(gated)]));
}

/**
 * Waits until the gate has settled each of its calls that the conversation is paused on, and gives the message that
 * resumes it. Gives nothing if there is none. Approval requests of the host's own tools are left alone.
 */
export async function awaitApprovals(
  run: AgentRun,
  messages: ModelMessage[],
  { signal }: RequestOptions = {},
): Promise<ToolModelMessage | undefined> {
  const answered = answeredIn(messages);
  const open = approvalRequests(messages).filter(({ approvalId }) => !answered.has(approvalId));
  if (open.length === 0) return undefined;
  const tools = await toolsOf(run);
  const content: ToolApprovalResponse[] = [];
  for (const { approvalId, call } of open) {
    const gated = tools.get(call.toolName);
    if (!gated) continue;
    const answer = await gated.settle(await gated.resume(call.toolCallId, call.input, signal), signal);
    const verdict = turnedDown(answer) ? { approved: false, reason: outcomeOf(answer).message } : { approved: true };
    content.push({ type: 'tool-approval-response', approvalId, ...verdict });
  }
  return content.length > 0 ? { role: 'tool', content } : undefined;
}

type Finished = Pick<GenerateTextResult<ToolSet, never>, 'text' | 'finishReason' | 'totalUsage'> & {
  response: { modelId: string };
  content: readonly { type: string }[];
};

/** For `onFinish`: reports the model, the tokens of all the run's turns, and the answer. */
export const reportTo = (run: AgentRun) => async (turn: Finished) => {
  const { cost } = await run.report({ model: turn.response.modelId });
  const paused = turn.content.some((part) => part.type === 'tool-approval-request');
  await run.report({
    cost: {
      input_tokens: (cost?.input_tokens ?? 0) + (turn.totalUsage.inputTokens ?? 0),
      output_tokens: (cost?.output_tokens ?? 0) + (turn.totalUsage.outputTokens ?? 0),
    },
    ...(!paused && {
      final_answer: turn.text,
      stop_reason: turn.finishReason === 'stop' ? 'completed' : turn.finishReason,
    }),
  });
};
