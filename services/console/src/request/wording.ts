import {
  type Action,
  type Answer,
  type Boundary,
  type GateLevel,
  isOpen,
  type Reversibility,
  type Risk,
} from '@deedgate/contracts';

const BOUNDARY_NOW: Record<Boundary, string> = {
  'support-only': 'This only informs. It cannot change anything.',
  'review-only': 'This is a proposal. Nothing changes unless a person approves it.',
  'effect-bearing': 'This will change external state once it is approved and executed.',
};

/** What the boundary means for this request, as it stands. */
export function boundaryMeaning({ boundary, kind, status, dry_run }: Action): string {
  if (kind !== 'effect') return BOUNDARY_NOW['support-only'];
  if (dry_run) return 'This is a dry run. It changes nothing.';
  if (status === 'succeeded') return 'This was executed, and changed external state.';
  if (status === 'undone') return 'This changed external state, and has since been undone.';
  if (status === 'unknown') return 'This was sent, and may have changed external state.';
  return isOpen(status) ? BOUNDARY_NOW[boundary] : 'This did not change anything.';
}

export const REVERSIBILITY_MEANS: Record<Reversibility, string> = {
  reversible: 'Can be rolled back',
  compensatable: 'Can be offset, not erased',
  irreversible: 'Cannot be undone',
};

export const RISK_MEANS: Record<Risk, string> = {
  'read-only': 'Changes nothing',
  'internal-read': 'Reads internal data',
  'internal-write': 'Changes your own systems',
  'external-side-effect': 'Reaches the outside world',
  privileged: 'Changes access or authority',
};

export const GATE_LEVEL_MEANS: Record<GateLevel, string> = {
  'policy-gated': 'Rules may approve it',
  'human-review-required': 'Needs a person',
  'do-not-auto-execute': 'Needs a release too',
};

export const QUESTIONS: Record<Answer['question'], string> = {
  agent: 'May this agent use the tool?',
  user: 'May it act for this user?',
  resource: 'May it touch this resource?',
  arguments: 'Are the arguments allowed?',
  approval: 'May it run without a person?',
};

export const EVENTS: Record<string, string> = {
  'action.requested': 'Requested',
  'observation.requested': 'Asked for the current state',
  'resource.observed': 'Read the current state',
  'resource.changed': 'Found that the state had changed',
  'assessment.requested': 'Sent back to the rules',
  'action.assessed': 'Checked against the rules',
  'action.edited': 'Edited',
  'review.recorded': 'Reviewed',
  'review.refused': 'A decision was refused',
  'review.reminded': 'Reminder sent',
  'review.escalated': 'Escalated',
  'action.released': 'Released',
  'effect.requested': 'Cleared to run',
  'effect.held': 'Held',
  'turn.evicted': 'Lost its turn on the resource',
  'effect.started': 'Started',
  'effect.deferred': 'No definite answer yet',
  'effect.recorded': 'Outcome recorded',
  'read.completed': 'Read completed',
  'call.previewed': 'Previewed',
  'action.cancelled': 'Cancelled',
  'action.expired': 'Expired',
  'action.undone': 'Undone',
  'undo.linked': 'Linked to the effect that it undoes',
};
