// What an application does with each framework. `start` and `resume` each build everything anew from the run and from
// `saved`, as another process would, and give `{ saved }` if paused or else `{ told }`: what the model heard, by call id.
// `resume` waits for the gate, `again` does not, and `force` approves in the framework without asking it.
import { Command, isInterrupted, MemorySaver } from '@langchain/langgraph';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import * as agents from '@openai/agents';
import { generateText, stepCountIs, streamText } from 'ai';
import * as forAi from 'deedgate/sdk/ai';
import * as forLangChain from 'deedgate/sdk/langchain';
import * as forAgents from 'deedgate/sdk/openai-agents';
import { agentsModel, aiModel, chatModel } from './scripted-models.mjs';

const PROMPT = { role: 'user', content: 'Help me.' };

function aiHost(generate) {
  async function turn(run, turns, messages, options) {
    const [model, tools] = [await aiModel(turns), await forAi.gatedTools(run, options)];
    const result = await generate({ model, tools, messages, stopWhen: stepCountIs(10), onFinish: forAi.reportTo(run) });
    await result.consumeStream?.();
    const text = await result.text;
    return text
      ? { told: JSON.parse(text) }
      : { saved: JSON.stringify([...messages, ...(await result.response).messages]) };
  }
  return {
    start: (run, turns, options) => turn(run, turns, [PROMPT], options),
    async resume(run, turns, saved) {
      const messages = JSON.parse(saved);
      return turn(run, turns, [...messages, await forAi.awaitApprovals(run, messages)]);
    },
    force(run, turns, saved) {
      const messages = JSON.parse(saved);
      const content = messages
        .flatMap((message) => message.content)
        .filter(({ type }) => type === 'tool-approval-request')
        .map(({ approvalId }) => ({ type: 'tool-approval-response', approvalId, approved: true }));
      return turn(run, turns, [...messages, { role: 'tool', content }]);
    },
  };
}

async function agentsTurn(run, turns, { saved, prepare, options, delegate }) {
  let agent = new agents.Agent({
    name: 'Support',
    model: await agentsModel(turns),
    tools: await forAgents.gatedTools(run, options),
  });
  if (delegate) {
    const tools = [agent.asTool({ toolName: 'support', toolDescription: 'Asks support.' })];
    agent = new agents.Agent({
      name: 'Front',
      model: await agentsModel([[['sub', 'support', { input: 'Help.' }]]]),
      tools,
    });
  }
  const state = saved && (await agents.RunState.fromString(agent, saved));
  await prepare?.(state);
  const result = await agents.run(agent, state ?? [PROMPT]);
  await forAgents.report(run, result);
  return result.interruptions.length > 0
    ? { saved: result.state.toString() }
    : { told: JSON.parse(result.finalOutput) };
}

export const agentsHost = (delegate) => ({
  start: (run, turns, options) => agentsTurn(run, turns, { options, delegate }),
  resume: (run, turns, saved) =>
    agentsTurn(run, turns, { saved, delegate, prepare: (state) => forAgents.awaitApprovals(run, state) }),
  force: (run, turns, saved) =>
    agentsTurn(run, turns, {
      saved,
      prepare: (state) => state.getInterruptions().forEach((item) => state.approve(item)),
    }),
  again: (run, turns, saved) =>
    agentsTurn(run, turns, { saved, prepare: (state) => forAgents.awaitApprovals(run, state, { wait: false }) }),
  unmarked: (run, turns, saved) => agentsTurn(run, turns, { saved }),
});

function graphHost(version) {
  async function turn(run, turns, checkpointer, input, options) {
    const [llm, tools] = [await chatModel(turns), await forLangChain.gatedTools(run, options)];
    const state = await createReactAgent({ llm, tools, checkpointer, version }).invoke(input, {
      configurable: { thread_id: run.id },
    });
    await forLangChain.report(run, state);
    return isInterrupted(state) ? { saved: checkpointer } : { told: JSON.parse(state.messages.at(-1).text) };
  }
  const again = (run, turns, saved) => turn(run, turns, saved, null);
  const resume = (run, turns, saved) => run.settled().then(() => again(run, turns, saved));
  return {
    start: (run, turns, options) => turn(run, turns, new MemorySaver(), { messages: [PROMPT] }, options),
    resume,
    again,
    force: async (run, turns, saved) =>
      resume(run, turns, (await turn(run, turns, saved, new Command({ resume: true }))).saved ?? saved),
  };
}

export const hosts = {
  'AI SDK, generating': aiHost(generateText),
  'AI SDK, streaming': aiHost(streamText),
  'OpenAI Agents': agentsHost(false),
  'LangGraph, one task a turn': graphHost('v1'),
  'LangGraph, one task a call': graphHost('v2'),
};
