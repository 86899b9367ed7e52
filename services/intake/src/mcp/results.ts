import { type Action, isJsonObject, isOpen, type Json, LIMITS, Problem, REASON_ARGUMENT } from '@deedgate/contracts';
import { type ActionState, deliverableReport, unpackAnswer, viewOf } from '@deedgate/domain';
import { type CallToolResult, isCallToolResult } from '@modelcontextprotocol/server';
import type { Logger } from 'pino';
import { STATUS_TOOL } from './listing';

/** An action, as a call ends with it. */
export interface Outcome {
  state: ActionState;
  duplicate?: boolean;
  /** It answers a question about an earlier call, so it says which even where all went well. */
  later?: boolean;
  /** What the model needs to know beyond the action's own message. */
  advice?: string;
}

const textBlock = (text: string) => ({ type: 'text' as const, text });

export const refusal = (message: string): CallToolResult => ({
  content: [textBlock(`Refused: ${message}`)],
  isError: true,
});

export const UNAVAILABLE =
  'The gate could not complete this, and may or may not have recorded it. The same call is safe to send again.';

/** The library sends a client an error's own text, which might name the store. Only a Problem is fit for that. */
export const concealed =
  (log: Logger) =>
  (err: unknown): never => {
    if (err instanceof Problem) throw err;
    log.error({ err }, 'An MCP request failed');
    throw new Error(UNAVAILABLE);
  };

const TOO_LARGE = `too large for the gate, which keeps ${LIMITS.loneResultBytes / 1024} KiB at most`;
const CUT_SHORT = `This result is incomplete: it was ${TOO_LARGE}, or not whole text.`;

/** The text of a result that is nothing else. */
const textIn = (result: Json) =>
  isJsonObject(result) &&
  typeof result.text === 'string' &&
  Object.keys(result).length === (result.truncated === true ? 2 : 1)
    ? result.text
    : undefined;

/** What a connector other than `mcp` returned, or a result whose answer was too large to keep beside it. */
function wrapped(result: Json): CallToolResult {
  if (!isJsonObject(result)) return { content: [textBlock(JSON.stringify(result))] };
  const text = textIn(result);
  if (text === undefined) return { content: [textBlock(JSON.stringify(result))], structuredContent: result };
  return { content: result.truncated ? [textBlock(CUT_SHORT), textBlock(text)] : [textBlock(text)] };
}

/** Where files were left out, structured content is not shown either, since it may hold them again as base64. */
function cutResultOf(result: Json, files: string): CallToolResult {
  const note = `This result is incomplete: it was ${TOO_LARGE}.${files && ` Left out: ${files}.`}`;
  const text = textIn(result) ?? (files ? '' : JSON.stringify(result));
  return { content: (text ? [note, text] : [note]).map(textBlock) };
}

/** What the tool said, if the agent's view of the action holds it. */
function answerOf(state: ActionState, { result }: Action): CallToolResult | undefined {
  if (result === undefined) return undefined;
  const stored = deliverableReport(state)?.raw ?? null;
  if (isJsonObject(stored) && !stored.content && typeof stored.left_out === 'string')
    return cutResultOf(result, stored.left_out);
  const raw = unpackAnswer(stored, result);
  if (!isCallToolResult(raw)) return wrapped(result);
  // The protocol's own keys describe the upstream connection, and would pass for the gate's.
  const own = Object.entries(raw._meta ?? {}).filter(([key]) => !key.startsWith('io.modelcontextprotocol/'));
  const { content, structuredContent, isError } = raw;
  return { content, structuredContent, isError, _meta: Object.fromEntries(own) };
}

/** A result's content, with its structured content as text if it has no other. */
export const withStructureAsText = ({ content, structuredContent }: CallToolResult) =>
  structuredContent === undefined || content.some(({ type }) => type === 'text')
    ? content
    : [...content, textBlock(JSON.stringify(structuredContent))];

function adviceOn({ status, denial }: Action): string | undefined {
  if (denial?.code === 'reason_required') return `Give it as the argument ${REASON_ARGUMENT}.`;
  return isOpen(status) || status === 'unknown'
    ? `Call ${STATUS_TOOL} with this action_id for the outcome.`
    : undefined;
}

function noteOn(action: Action, advice = adviceOn(action)): string {
  const { id, status, message, duplicate, error, expires_at, original_payload, payload } = action;
  const facts = {
    action_id: id,
    status,
    duplicate: duplicate || undefined,
    expires_at,
    payload: original_payload && payload,
    error: status === 'succeeded' || action.result !== undefined ? undefined : error,
  };
  return `${advice ? `${message} ${advice}` : message}\n${JSON.stringify(facts)}`;
}

/** The tool's own answer, untouched where that tells the truth, and else after a note that does. */
export function resultOf({ state, duplicate = false, later, advice }: Outcome): CallToolResult {
  const action = viewOf(state, duplicate);
  const { id, status, message, denial, run_id } = action;
  const answer = answerOf(state, action);
  const _meta = { ...answer?._meta, deedgate: { action_id: id, status, message, duplicate, denial, run_id } };
  const ranAsAsked = !duplicate && !action.original_payload;
  const speaksForItself = answer?.isError ? status === 'failed' && action.kind === 'read' : status === 'succeeded';
  const isError = !isOpen(status) && status !== 'succeeded' && status !== 'recorded';
  const note = () => textBlock(noteOn(action, advice));
  if (answer && ranAsAsked && speaksForItself) {
    return { ...answer, content: later ? [note(), ...answer.content] : answer.content, _meta };
  }
  // Some clients show a model structured content in place of the text, which would hide the note.
  return { content: [note(), ...(answer ? withStructureAsText(answer) : [])], isError, _meta };
}
