import { z } from 'zod';
import { type Service, Status, Timestamp } from './vocabulary';

export const TOPICS = [
  'actions.submitted',
  'assessments.requested',
  'reviews.requested',
  'reviews.submitted',
  'reads.requested',
  'effects.requested',
  'actions.updated',
  'dead-letters',
] as const;
export type Topic = (typeof TOPICS)[number];

/** What an action can need next. */
export const Step = z.enum([
  'assess',
  'review',
  'observe',
  'read',
  'preview',
  'execute',
  'abandon',
  'follow',
  'verify',
  'link',
]);
export type Step = z.infer<typeof Step>;

/** Who takes each step, and the topic that wakes them. */
export const STEPS: Record<Step, { service: Service; topic: Topic }> = {
  assess: { service: 'policy', topic: 'assessments.requested' },
  review: { service: 'review', topic: 'reviews.requested' },
  observe: { service: 'execution', topic: 'reads.requested' },
  read: { service: 'execution', topic: 'reads.requested' },
  preview: { service: 'execution', topic: 'reads.requested' },
  execute: { service: 'execution', topic: 'effects.requested' },
  abandon: { service: 'execution', topic: 'effects.requested' },
  follow: { service: 'execution', topic: 'effects.requested' },
  verify: { service: 'execution', topic: 'effects.requested' },
  link: { service: 'execution', topic: 'effects.requested' },
};

/**
 * Where an action stands after an append, stamped on that append's last event. It lets the relay and projections
 * work from single events. It only ever wakes a service, which then reads the stream for itself.
 */
export const Progress = z.object({
  status: Status,
  /** The status before, when this append changed it. */
  from: Status.optional(),
  step: Step.optional(),
  /** When the step falls due. Without it, at once, unless `blocked_by` holds it. */
  at: Timestamp.optional(),
  blocked_by: z.string().optional(),
  /** The roles whose decision is awaited. */
  roles: z.array(z.string()).optional(),
});
export type Progress = z.infer<typeof Progress>;

/** The data of every message that the gate sends about an action: ids and status, never content. */
export const ActionNotice = z
  .object({ action_id: z.string().max(64), status: Status, roles: z.array(z.string()).optional() })
  .meta({ id: 'ActionNotice' });
export type ActionNotice = z.infer<typeof ActionNotice>;
