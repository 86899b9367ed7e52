import { z } from 'zod';
import { Denial } from './records';
import type { Route } from './routes';
import { Rulebook } from './rulebook';

export const AffectedAction = z
  .object({
    action_id: z.string(),
    action_type: z.string(),
    change: z.enum(['denied', 'runs_without_review', 'needs_new_review', 'observed_again']),
    denial: Denial.optional(),
    roles: z.array(z.string()).optional().describe('Who would have to approve'),
    voided_reviews: z.number(),
  })
  .meta({ id: 'AffectedAction' });
export type AffectedAction = z.infer<typeof AffectedAction>;

export const RulebookChange = z
  .object({
    applied: z.boolean(),
    policy_version: z.string(),
    previous_version: z.string(),
    waiting: z.number().describe('Effects that are assessed and not yet sent'),
    affected_count: z.number(),
    affected: z.array(AffectedAction).describe('The oldest thousand'),
  })
  .meta({ id: 'RulebookChange' });
export type RulebookChange = z.infer<typeof RulebookChange>;

export const rulebookRoutes = {
  applyRulebook: {
    method: 'POST',
    path: '/v1/control/rulebook',
    service: 'review',
    who: ['operator'],
    summary: 'Put a rulebook in force for every replica, and say which waiting actions it affects',
    body: z.strictObject({ rulebook: Rulebook, dry_run: z.boolean().default(false) }),
    reply: RulebookChange,
  },
} as const satisfies Record<string, Route>;
