import {
  type Action,
  type ActionFact,
  awaitsPerson,
  isOpen,
  type Recorded,
  startOf,
  type Status,
  type ToolCall,
} from '@deedgate/contracts';
import { type ActionState, evolve, viewOf } from '@deedgate/domain';

const SUMMARY_LENGTH = 200;
const AUTHORIZED: Status[] = [
  'approved',
  'executing',
  'succeeded',
  'failed',
  'unknown',
  'undone',
  'recorded',
  'previewed',
];

function summaryOf({ status, result, error, denial, message, erased }: Action): string {
  if (erased) return `${status} (erased)`;
  if (denial) return `denied: ${denial.message}`;
  if (error !== undefined && status !== 'succeeded') return `${status}: ${error}`;
  return result === undefined ? `${status}: ${message}` : JSON.stringify(result);
}

const shortened = (text: string) => (text.length > SUMMARY_LENGTH ? `${startOf(text, SUMMARY_LENGTH - 1)}…` : text);

/** One step of a trace. It is made from the agent's own view, so the agent may read it. */
export function toolCallOf(events: Recorded<ActionFact>[]): { call: ToolCall; action: Action } | undefined {
  let state: ActionState | undefined;
  let settledAt: number | undefined;
  let reviewMs = 0;
  for (const event of events) {
    const at = Date.parse(event.occurred_at);
    if (state && awaitsPerson(state.status)) reviewMs += at - Date.parse(state.updatedAt);
    state = evolve(state, event);
    if (!isOpen(state.status)) settledAt ??= at;
  }
  if (!state) return undefined;
  const action = viewOf(state);
  const call: ToolCall = {
    tool: action.action_type,
    arguments: action.payload,
    authorized: AUTHORIZED.includes(action.status),
    latency_ms: settledAt === undefined ? null : Math.max(0, settledAt - Date.parse(action.requested_at)),
    result_summary: shortened(summaryOf(action)),
    action_id: action.id,
    kind: action.kind,
    status: action.status,
    requested_at: action.requested_at,
    review_ms: reviewMs > 0 ? reviewMs : undefined,
    denial: action.denial,
  };
  return { call, action };
}
