import { type Action, asJsonIfAny, type Reference, type ReviewRecord, undoText } from '@deedgate/contracts';
import { type Field, fields, table } from '../terminal-text';

const lines = (texts: string[] | undefined) => texts?.join('\n');

function evidenceText({ ref, action_type, status, payload, result, tainted, omitted, withheld }: Reference): string {
  if (!action_type) return `${ref} (outside reference, not checked)`;
  if (withheld) return `${ref} (${status})\n${action_type} (of another agent and user, so not shown to you)`;
  const shown = omitted ? '(too large to show with the rest)' : JSON.stringify(payload ?? {});
  const head = `${ref} (${status}${tainted ? ', untrusted' : ''})\n${action_type} ${shown}`;
  return result === undefined ? head : `${head}\ngave ${JSON.stringify(result)}`;
}

function reviewText(review: ReviewRecord, counted: string[] | undefined): string {
  const { decision, reviewer_id, reviewer_role, reviewed_at, review_id, comment } = review;
  const stale = counted && !counted.includes(review_id) ? ' (no longer counts)' : '';
  return `${decision} by ${reviewer_id} as ${reviewer_role} at ${reviewed_at}${stale}${comment ? `: ${comment}` : ''}`;
}

/** Everything about an action, uncut. The request comes last, so that it is what stands above the prompt. */
export function actionText(action: Action): string {
  const evidence = action.evidence?.map(evidenceText) ?? action.evidence_refs;
  return fields([
    ['Action', action.id],
    ['Status', action.erased ? `${action.status} (personal data erased)` : action.status],
    ['Agent', `${action.requested_by} (${action.boundary}), at ${action.requested_at}`],
    ['User', action.user_id],
    ['Run', action.run_id],
    ['Reason', action.reason],
    ...evidence.map((text): Field => ['Evidence', text]),
    ['Inputs', lines(action.input_refs)],
    ['Resource', action.resource],
    ['Before', asJsonIfAny(action.before)],
    ['Changed from', asJsonIfAny(action.changed_from)],
    ['Edited from', asJsonIfAny(action.original_payload)],
    ['Undo', undoText(action.undo)],
    ['Undoes', action.undoes],
    ['Undone by', action.undone_by],
    ['Repeats', action.repeats],
    ['Blocked by', action.blocked_by],
    ...action.reviews.map((review): Field => ['Review', reviewText(review, action.counted_reviews)]),
    ['Released by', action.released_by],
    ['Why you', lines(action.why?.map((reason) => reason.message))],
    ['Waits for', action.awaiting_roles?.join(', ')],
    ['Expires', action.expires_at],
    ['Summary', action.summary],
    ['Tool', [action.action_type, action.risk, action.reversibility].filter(Boolean).join(', ')],
    ['Payload', asJsonIfAny(action.payload)],
    ['Digest', action.digest ?? undefined],
    ...outcome(action),
    ['After', asJsonIfAny(action.after)],
  ]);
}

const outcome = (action: Action): Field[] => [
  ['Denied', action.denial?.message],
  ['Rule error', action.rule_error],
  ['Task', action.task],
  ['Error', action.error],
  ['Result', asJsonIfAny(action.result)],
];

function nextStep({ id, status, awaiting_roles = [], blocked_by }: Action): string | undefined {
  if (status === 'awaiting_release') return `deedgate review release ${id}`;
  if (status === 'unknown') return `find out, then: deedgate review resolve ${id} succeeded|failed --comment TEXT`;
  if (status === 'awaiting_review' && awaiting_roles.length > 0) return `approval by ${awaiting_roles.join(', ')}`;
  return blocked_by && `it waits behind ${blocked_by}`;
}

export const outcomeText = (action: Action): string =>
  fields([['Now', `${action.id}: ${action.status}`], ...outcome(action), ['Next', nextStep(action)]]);

export function queueText(actions: Action[]): string {
  if (actions.length === 0) return 'Nothing waits for you.';
  return table([
    ['ID', 'STATUS', 'SINCE', 'AGENT', 'USER', 'TOOL', 'REQUEST'],
    ...actions.map((action) => [
      action.id,
      action.status,
      action.requested_at.replace(/\.\d+Z$/, 'Z'),
      action.requested_by,
      action.user_id,
      action.action_type,
      action.summary ?? JSON.stringify(action.payload),
    ]),
  ]);
}
