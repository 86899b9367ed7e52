import {
  actionIdOf,
  type ActionKind,
  type Boundary,
  type CompensationState,
  isUnresolved,
  type LogEvent,
  type RequestData,
  type Status,
} from '@deedgate/contracts';

/** What the trail keeps of an action: enough to find it, and nothing personal. Times are in milliseconds. */
export interface ActionRow {
  /** Its place among all actions. */
  seq: number;
  id: string;
  agent: string;
  tool: string;
  kind: ActionKind;
  boundary: Boundary;
  ceiling: Boundary;
  subject: string;
  run: string | null;
  undoes: string | null;
  requested_at: number;

  status: Status;
  resource: string | null;
  /** The `reviewerTag` of each who voted or released. */
  reviewers: string;
  /** Its events' places in the log, each followed by a space. */
  leaves: string;
  /** When it first needed a person. */
  asked_at: number | null;
  /** Empty unless it is an effect that succeeded. */
  compensation: CompensationState | '';
  undo_action: string | null;
}

/** JSON holds no line break, so one tag cannot be found within or across others. */
export const reviewerTag = (reviewer: string) => `\n${JSON.stringify(reviewer)}`;

export const newRow = (seq: number, { stream, occurred_at }: LogEvent, request: RequestData): ActionRow => ({
  seq,
  id: actionIdOf(stream),
  agent: request.agent,
  tool: request.tool,
  kind: request.kind,
  boundary: request.boundary,
  ceiling: request.ceiling,
  subject: request.subject,
  run: request.run ?? null,
  undoes: request.undoes?.action ?? null,
  requested_at: Date.parse(occurred_at),
  status: 'received',
  resource: null,
  reviewers: '',
  leaves: '',
  asked_at: null,
  compensation: '',
  undo_action: null,
});

function reviewerIn(event: LogEvent): string | undefined {
  if (event.type === 'review.recorded') return event.data.reviewer_id;
  return event.type === 'action.released' ? event.data.by : undefined;
}

export function addLeaf(row: ActionRow, leaf: number): void {
  row.leaves += `${leaf} `;
}

export const leavesOf = (row: ActionRow) => row.leaves.trim().split(' ').map(Number);

/** Folds one of the action's own events into its row. */
export function applyTo(row: ActionRow, event: LogEvent): void {
  if (event.progress) row.status = event.progress.status;
  if (row.status === 'awaiting_review') row.asked_at ??= Date.parse(event.occurred_at);
  const reviewer = reviewerIn(event);
  if (reviewer !== undefined) row.reviewers += reviewerTag(reviewer);

  if (event.type === 'action.assessed') row.resource = event.data.resource ?? row.resource;
  else if (event.type === 'action.undone') row.compensation = 'undone';
  else if (event.type === 'effect.recorded' && event.data.result === 'succeeded' && !row.undoes) {
    row.compensation ||= (event.data.rollback_ref ?? event.data.compensation_ref) ? 'undoable' : 'not_undoable';
  }
}

/** What an undo's status means for the effect that it is to undo. */
export function applyUndo(effect: ActionRow, undo: ActionRow): void {
  if (effect.compensation === 'undone') return;
  effect.undo_action = undo.id;
  if (isUnresolved(undo.status) || undo.status === 'succeeded') effect.compensation = 'undoing';
  else effect.compensation = undo.status === 'failed' || undo.status === 'denied' ? 'undo_failed' : 'undoable';
}
