import { z } from 'zod';
import { Json, JsonObject } from './json';
import { Question, Reversibility, Timestamp } from './vocabulary';

export const Denial = z.object({ question: Question, code: z.string(), message: z.string() }).meta({ id: 'Denial' });
export type Denial = z.infer<typeof Denial>;

/** One of the five questions. For `approval`, `allowed` is true when policy's own approval is enough. */
export const Answer = z
  .object({
    question: z.enum(['agent', 'user', 'resource', 'arguments', 'approval']),
    allowed: z.boolean(),
    rule: z.string().optional(),
  })
  .meta({ id: 'Answer' });
export type Answer = z.infer<typeof Answer>;

/** Approvals that one role must give. A reviewer service can fill only a single seat that is not `people_only`. */
export const Seats = z.object({ role: z.string(), quorum: z.number(), people_only: z.boolean() });
export type Seats = z.infer<typeof Seats>;

export const Requirements = z
  .object({ seats: z.array(Seats), release: z.boolean(), own_user: z.boolean() })
  .meta({ id: 'Requirements' });
export type Requirements = z.infer<typeof Requirements>;

export const ReviewRecord = z
  .object({
    review_id: z.string(),
    request_id: z.string(),
    reviewer_id: z.string(),
    reviewer_kind: z.enum(['policy', 'person', 'service', 'standing']),
    reviewer_role: z.string(),
    /** Each of the required roles that the reviewer held. */
    reviewer_roles: z.array(z.string()),
    decision: z.enum(['approved', 'rejected']),
    reviewed_at: Timestamp,
    digest: z.string(),
    policy_version: z.string(),
    standing_id: z.string().optional(),
    comment: z.string().optional(),
  })
  .meta({ id: 'ReviewRecord' });
export type ReviewRecord = z.infer<typeof ReviewRecord>;

/** What an approval turns a request into. The payload and evidence are those that `digest` covers. */
export const EffectRequest = z.object({
  request_id: z.string(),
  boundary: z.string(),
  effect_type: z.string(),
  idempotency_key: z.string(),
  requested_by: z.string(),
  review_id: z.string(),
  reversibility: Reversibility,
  digest: z.string(),
});
export type EffectRequest = z.infer<typeof EffectRequest>;

export const EffectRecord = z
  .object({
    effect_id: z.string(),
    request_id: z.string(),
    idempotency_key: z.string().describe('The key that the receiver was sent'),
    effect_type: z.string(),
    executed_at: Timestamp,
    executed_by: z.string(),
    input_refs: z.array(z.string()),
    evidence_refs: z.array(z.string()),
    review_id: z.string(),
    result: z.enum(['succeeded', 'failed', 'unknown']),
    settled_by: z.string().optional().describe('`lookup`, or the person, where the call itself did not tell'),
    rollback_ref: z.string().optional(),
    compensation_ref: z.string().optional(),
    policy_version: z.string(),
  })
  .meta({ id: 'EffectRecord' });
export type EffectRecord = z.infer<typeof EffectRecord>;

/** The read that shows a resource's state, with its arguments worked out. */
export const Look = z.object({
  tool: z.string(),
  args: JsonObject,
  watch: z.array(z.string()).optional(),
  missing_when: z.string().optional(),
});
export type Look = z.infer<typeof Look>;

export const UndoPlan = z
  .union([
    z.object({
      tool: z.string(),
      args: JsonObject,
      from_result: z.record(z.string(), z.string()).optional().describe('Arguments that need the result, as CEL'),
    }),
    z.object({ manual: z.string() }),
  ])
  .meta({ id: 'UndoPlan' });
export type UndoPlan = z.infer<typeof UndoPlan>;

export const Reason = z.object({
  code: z.enum([
    'review_only',
    'compensatable',
    'irreversible',
    'privileged',
    'rule',
    'caller',
    'tainted',
    'repeats',
    'new_round',
    'undo',
  ]),
  message: z.string(),
  rule: z.string().optional(),
});
export type Reason = z.infer<typeof Reason>;

export const Observation = z.object({ before: Json, watched: Json });
export type Observation = z.infer<typeof Observation>;

export const SupportResult = z.strictObject({
  summary: z.string().min(1),
  suggestions: z.array(z.string()).default([]),
  confidence: z.enum(['low', 'medium', 'high']),
});
