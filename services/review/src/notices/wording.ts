import { type Action, asJsonIfAny, type Field, undoText } from '@deedgate/contracts';
import type { Reason } from './occasion';

const HEADLINES: Record<Reason, string> = {
  request: 'Review needed',
  new_round: 'Changed, and needs review again',
  release: 'Approved, and needs release',
  reminder: 'Still waiting',
  escalation: 'Escalated',
  unknown: 'Outcome unknown',
  late_success: 'Alert: settled as failed, but it succeeded',
};

/** Names from the configuration only, so that no agent writes a subject line or a phone's notification. */
export const subjectOf = ({ action_type, requested_by }: Action) => `${action_type} by ${requested_by}`;
export const headlineOf = (reason: Reason, action: Action) => `${HEADLINES[reason]}: ${subjectOf(action)}`;

export const linkTo = (publicUrl: string, { id }: Action) => `${publicUrl}#/actions/${id}`;

/** The request, uncut. */
export const requestFields = (action: Action): Field[] => [
  ['Summary', action.summary],
  ['Tool', [action.action_type, action.risk, action.reversibility].filter(Boolean).join(', ')],
  ['Agent', `${action.requested_by} (${action.boundary})`],
  ['User', action.user_id],
  ['Reason', action.reason],
  ['Payload', asJsonIfAny(action.payload)],
  ['Edited from', asJsonIfAny(action.original_payload)],
  ['Before', asJsonIfAny(action.before)],
  ['Changed from', asJsonIfAny(action.changed_from)],
  ['Evidence', action.evidence_refs.join('\n')],
  ['Inputs', action.input_refs.join('\n')],
  ['Undo', undoText(action.undo)],
  ['Undoes', action.undoes],
  ['Repeats', action.repeats],
  ['Why you', action.why?.map(({ message }) => message).join('\n')],
];

/** Where the action stands, in the gate's own words. */
export function standingOf({ status, reviews, counted_reviews, awaiting_roles, expires_at, released_by }: Action) {
  const votes = reviews
    .filter(({ review_id }) => counted_reviews?.includes(review_id))
    .map(({ decision, reviewer_id }) => `${decision === 'approved' ? 'Approved' : 'Rejected'} by ${reviewer_id}.`);
  const until = expires_at ? ` until ${expires_at.slice(0, 16).replace('T', ' ')} UTC` : '';
  return [
    `Status: ${status.replace('_', ' ')}.`,
    ...votes,
    released_by && `Released by ${released_by}.`,
    awaiting_roles?.length && `Waits for ${awaiting_roles.join(', ')}${until}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
