import { isJsonObject, type JsonObject } from '@deedgate/contracts';
import { ProtocolError, SdkHttpError, type Tool } from '@modelcontextprotocol/client';
import type { Logger } from 'pino';
import type { Call, Outcome } from './connector';
import { NotDelivered } from './mcp-fetch';
import { replyOf } from './mcp-result';
import { compareSchemas, type Comparison, nameOf, uses } from './mcp-schema';
import { type McpServer, McpSession } from './mcp-session';
import { messageOf, type Provider } from './provider';
import { formsOf, scrubText, secretsAmong, secretsInUrl } from './secrets';

export function secretsOf({ args = [], env = {}, headers = {}, url }: McpServer): string[] {
  const flags = args.map((arg, index): [string, string] => {
    const [, name, value = arg] = /^([\w-]+)(?:=|: )(.+)$/s.exec(arg) ?? [];
    return [name ?? /^-[\w-]+$/.exec(args[index - 1] ?? '')?.[0] ?? '', value];
  });
  const settings = [...flags.filter(([, value]) => !value.startsWith('--')), ...Object.entries({ ...env, ...headers })];
  return [...secretsAmong(settings), ...(url ? secretsInUrl(url) : [])];
}

/** What went wrong, with the child's last words, fit for a log or a terminal. */
const diagnosis = (server: McpServer, session: McpSession, reason: string) =>
  scrubText(`${reason}\n${session.lastWords}`, formsOf(secretsOf(server)))
    .trim()
    .slice(-2000);

function within<Value>(timeoutMs: number, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('it did not answer in time')), timeoutMs);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Compares each rulebook schema with each listed tool once, and tells the operator once. */
function driftCheck(log: Logger) {
  const compared = new WeakMap<object, WeakMap<JsonObject, Comparison & { told?: boolean }>>();
  return (tools: Map<string, Tool>, { operation, input, payload }: Call): string | undefined => {
    const tool = tools.get(operation);
    let byInput = compared.get(tool ?? tools);
    if (!byInput) compared.set(tool ?? tools, (byInput = new WeakMap()));
    let comparison = byInput.get(input);
    if (!comparison) {
      const schema: unknown = tool?.inputSchema;
      comparison = isJsonObject(schema)
        ? compareSchemas(input, schema)
        : { conflict: 'the server does not list it', unlisted: [] };
      byInput.set(input, comparison);
    }
    const unlisted = comparison.unlisted.find((path) => uses(payload, path));
    const conflict = unlisted ? `the server takes ${nameOf(unlisted)}, which the rulebook omits` : comparison.conflict;
    if (!conflict) return undefined;
    const error = `The MCP tool "${operation}" no longer matches the rulebook: ${conflict}.`;
    if (!comparison.told)
      log.error({ operation, alert: true }, `${error} Check the server, then update the tool's input.`);
    comparison.told = true;
    return error;
  };
}

/** Parse error, invalid request, no such method. "Invalid params" is left out: some servers say it of their output. */
const UNREAD = [-32700, -32600, -32601];

function failureOf(error: unknown, session: McpSession, server: McpServer): Outcome {
  const text = messageOf(error);
  if (error instanceof ProtocolError) {
    const reply = { error: text, result: { text, code: error.code } };
    return UNREAD.includes(error.code)
      ? { kind: 'refused', ...reply }
      : { kind: 'ambiguous', answered: true, ...reply };
  }
  if (error instanceof NotDelivered) return { kind: 'not_sent', error: text, ...error.wait };
  const status = error instanceof SdkHttpError ? error.status : 0;
  // A server that has forgotten the session says 404, or often 400.
  const forgotten = session.hasSessionId && (status === 400 || status === 404);
  if (server.url) session.retire();
  if (forgotten) return { kind: 'not_sent', error: text };
  return { kind: status >= 400 && status < 500 ? 'refused' : 'ambiguous', error: text };
}

export function openMcp(server: McpServer, log: Logger): Provider {
  const drift = driftCheck(log);
  let closed = false;
  const report = (session: McpSession, reason: string) => {
    if (!closed)
      log.error({ detail: diagnosis(server, session, reason) }, 'An MCP server is down. The next call tries it again.');
  };
  function start(): McpSession {
    const started = new McpSession(server, () => report(started, 'It exited.'));
    started.tools().catch((error: unknown) => report(started, messageOf(error)));
    return started;
  }
  let current = start();

  return {
    secrets: secretsOf(server),
    keyLifetimeMs: 0,
    async call(call, timeoutMs) {
      const deadline = Date.now() + timeoutMs;
      if (current.ended && !closed) current = start();
      const session = current;
      let tools: Map<string, Tool>;
      try {
        tools = await within(timeoutMs, session.tools());
      } catch (error) {
        return { kind: 'not_sent', error: `The MCP server is not ready: ${messageOf(error)}` };
      }
      const [tool, mismatch = ''] = [tools.get(call.operation), drift(tools, call)];
      if (mismatch || !tool) return { kind: 'refused', error: mismatch };
      try {
        const answer = await session.call(tool, call.payload, Math.max(1, deadline - Date.now()));
        const { text, ...reply } = replyOf(answer);
        if (!answer.isError) return { kind: 'done', ...reply };
        return { kind: 'ambiguous', answered: true, error: text || 'The tool reported an error.', ...reply };
      } catch (error) {
        return failureOf(error, session, server);
      }
    },
    describe: ({ operation, payload }) => ({
      server: server.url ?? server.command ?? null,
      method: 'tools/call',
      params: { name: operation, arguments: payload },
    }),
    close() {
      closed = true;
      return current.close();
    },
  };
}

export async function listTools(server: McpServer): Promise<Tool[]> {
  const session = new McpSession(server);
  try {
    return [...(await session.tools()).values()];
  } catch (error) {
    throw new Error(`The MCP server did not list its tools: ${diagnosis(server, session, messageOf(error))}`);
  } finally {
    await session.close();
  }
}
