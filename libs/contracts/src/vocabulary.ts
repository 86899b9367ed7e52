import { z } from 'zod';

/** In rising order: an agent may ask for its own boundary or an earlier one. */
export const BOUNDARIES = ['support-only', 'review-only', 'effect-bearing'] as const;
export const Boundary = z.enum(BOUNDARIES);
export type Boundary = z.infer<typeof Boundary>;

export const Risk = z.enum(['read-only', 'internal-read', 'internal-write', 'external-side-effect', 'privileged']);
export type Risk = z.infer<typeof Risk>;
export const hasEffect = (risk: Risk) => risk !== 'read-only' && risk !== 'internal-read';

export const Reversibility = z.enum(['reversible', 'compensatable', 'irreversible']);
export type Reversibility = z.infer<typeof Reversibility>;

/** In rising order of caution. */
export const GATE_LEVELS = ['policy-gated', 'human-review-required', 'do-not-auto-execute'] as const;
export const GateLevel = z.enum(GATE_LEVELS);
export type GateLevel = z.infer<typeof GateLevel>;

export const OPEN_STATUSES = ['received', 'awaiting_review', 'awaiting_release', 'approved', 'executing'] as const;
export const Status = z.enum([
  ...OPEN_STATUSES,
  'succeeded',
  'failed',
  'denied',
  'rejected',
  'expired',
  'cancelled',
  'recorded',
  'previewed',
  'undone',
  'unknown',
]);
export type Status = z.infer<typeof Status>;

const open = new Set<Status>(OPEN_STATUSES);
export const isOpen = (status: Status) => open.has(status);
export const awaitsPerson = (status: Status) => status === 'awaiting_review' || status === 'awaiting_release';
/** Whether the effect is still to come, or may have happened unseen. */
export const isUnresolved = (status: Status) => open.has(status) || status === 'unknown';

export const Question = z.enum(['format', 'boundary', 'evidence', 'agent', 'user', 'resource', 'arguments', 'limit']);
export type Question = z.infer<typeof Question>;

export const ActionKind = z.enum(['support', 'read', 'effect']);
export type ActionKind = z.infer<typeof ActionKind>;

export const SERVICES = ['intake', 'policy', 'review', 'execution', 'audit', 'relay'] as const;
export type Service = (typeof SERVICES)[number];

export const SUPPORT_RESULT = 'support_result';
export const AUDITOR = 'auditor';
export const OPERATOR = 'operator';
export const ACTION_ID_PREFIX = 'act_';

export const ToolName = z.string().regex(/^[\w.-]{1,128}$/, 'must be 1 to 128 letters, digits, "_", "-" or "."');

/** RFC 3339. Not checked on read, since only the gate writes these. */
export const Timestamp = z.string().meta({ format: 'date-time' });

// Formatting a date is slow, and the same few seconds are asked for over and over.
const seconds = new Map<number, string>();

export function timestamp(ms: number): string {
  const second = Math.floor(ms / 1000);
  let text = seconds.get(second);
  if (text === undefined) {
    if (seconds.size > 64) seconds.clear();
    seconds.set(second, (text = new Date(second * 1000).toISOString().slice(0, -4)));
  }
  return `${text}${String(Math.floor(ms) - second * 1000).padStart(3, '0')}Z`;
}

/** A tool call has no place for a reason, so it carries it as one more argument, which the tool never sees. */
export const REASON_ARGUMENT = 'deedgate_reason';
