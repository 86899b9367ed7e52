// Stand-ins for a hosted model, one for each framework. Each plays `turns`: a list of tool calls, [id, tool, arguments],
// for each turn. After the last, it answers with the JSON of all that it was told, by call id.

const TOKENS = { input: 10, output: 2 };

function nextMove(turns, told) {
  const calls = turns.find((turn) => turn.some(([id]) => !(id in told)));
  return calls ? { calls } : { text: JSON.stringify(told) };
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return { message: text };
  }
}

export async function aiModel(turns) {
  const { MockLanguageModelV3, simulateReadableStream } = await import('ai/test');
  const doGenerate = async ({ prompt }) => {
    const results = prompt.filter(({ role }) => role === 'tool').flatMap(({ content }) => content);
    const told = results.map(({ toolCallId, output }) => [toolCallId, output.value ?? { message: output.reason }]);
    const { calls, text } = nextMove(turns, Object.fromEntries(told));
    const toolCall = ([toolCallId, toolName, input]) => ({
      type: 'tool-call',
      toolCallId,
      toolName,
      input: JSON.stringify(input),
    });
    return {
      content: calls?.map(toolCall) ?? [{ type: 'text', text }],
      finishReason: { unified: calls ? 'tool-calls' : 'stop' },
      usage: { inputTokens: { total: TOKENS.input }, outputTokens: { total: TOKENS.output } },
      warnings: [],
    };
  };
  const streamed = (part) =>
    part.type === 'text'
      ? [
          { type: 'text-start', id: 't' },
          { type: 'text-delta', id: 't', delta: part.text },
          { type: 'text-end', id: 't' },
        ]
      : [part];
  const doStream = async (options) => {
    const { content, finishReason, usage } = await doGenerate(options);
    return {
      stream: simulateReadableStream({
        chunks: [...content.flatMap(streamed), { type: 'finish', finishReason, usage }],
      }),
    };
  };
  return new MockLanguageModelV3({ modelId: 'scripted', doGenerate, doStream });
}

export async function agentsModel(turns) {
  const { setTracingDisabled, Usage } = await import('@openai/agents');
  setTracingDisabled(true);
  return {
    async getResponse({ input }) {
      const results = [input].flat().filter(({ type }) => type === 'function_call_result');
      const { calls, text } = nextMove(
        turns,
        Object.fromEntries(results.map(({ callId, output }) => [callId, parsed(output.text ?? output)])),
      );
      const call = ([callId, name, args]) => ({ type: 'function_call', callId, name, arguments: JSON.stringify(args) });
      const answer = {
        type: 'message',
        role: 'assistant',
        status: 'completed',
        content: [{ type: 'output_text', text }],
      };
      return {
        output: calls?.map(call) ?? [answer],
        usage: new Usage({ inputTokens: TOKENS.input, outputTokens: TOKENS.output }),
      };
    },
  };
}

export async function chatModel(turns) {
  const { BaseChatModel } = await import('@langchain/core/language_models/chat_models');
  const { AIMessage } = await import('@langchain/core/messages');
  class Scripted extends BaseChatModel {
    _llmType() {
      return 'scripted';
    }
    bindTools = () => this;
    async _generate(messages) {
      const results = messages.filter(({ type }) => type === 'tool');
      const { calls = [], text = '' } = nextMove(
        turns,
        Object.fromEntries(results.map((result) => [result.tool_call_id, parsed(result.content)])),
      );
      const message = new AIMessage({
        content: text,
        tool_calls: calls.map(([id, name, args]) => ({ id, name, args })),
        usage_metadata: { input_tokens: TOKENS.input, output_tokens: TOKENS.output },
        response_metadata: { model_name: 'scripted' },
      });
      return { generations: [{ text, message }] };
    }
  }
  return new Scripted({});
}
