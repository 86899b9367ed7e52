import { z } from 'zod';
import { Action } from './api';
import { EventHeader } from './envelope';
import { JsonObject } from './json';
import { Boundary, GateLevel, Reversibility, Timestamp } from './vocabulary';

/** A stored event, with what was sealed opened as `secret`. */
export const AuditEvent = EventHeader.omit({ sealed: true })
  .extend({
    type: z.string(),
    data: JsonObject,
    secret: JsonObject.optional(),
    erased: z.boolean().optional().describe('It had sealed content, whose key is gone'),
  })
  .meta({ id: 'AuditEvent' });
export type AuditEvent = z.infer<typeof AuditEvent>;

export const ActionHistory = z.object({ action: Action, events: z.array(AuditEvent) }).meta({ id: 'ActionHistory' });
export type ActionHistory = z.infer<typeof ActionHistory>;

export const CompensationState = z.enum(['undoable', 'undoing', 'undone', 'undo_failed', 'not_undoable']);
export type CompensationState = z.infer<typeof CompensationState>;

export const Compensation = z
  .object({
    action_id: z.string(),
    tool: z.string(),
    agent: z.string(),
    executed_at: Timestamp,
    reversibility: Reversibility,
    state: CompensationState,
    detail: z.string(),
    undo_action_id: z.string().optional().describe('The latest attempt to undo it'),
  })
  .meta({ id: 'Compensation' });
export type Compensation = z.infer<typeof Compensation>;

export const Explanation = z
  .object({
    action: Action,
    story: z.array(
      z.object({
        topic: z.enum(['request', 'input', 'evidence', 'rules', 'approval', 'before', 'result', 'undo']),
        lines: z.array(z.string()),
      }),
    ),
    compensation: Compensation.optional(),
  })
  .meta({ id: 'Explanation' });
export type Explanation = z.infer<typeof Explanation>;

/** `read` is below every gate level: a tool whose risk has no effect needs no approval at all. */
const Level = z.enum(['read', ...GateLevel.options]);

export const Drift = z
  .object({
    above_ceiling: z.array(
      z.object({
        agent: z.string(),
        tool: z.string(),
        ceiling: Boundary,
        asked: Boundary,
        count: z.number(),
        first_at: Timestamp,
        last_at: Timestamp,
        last_action_id: z.string(),
      }),
    ),
    lowered: z.array(
      z.object({
        tool: z.string(),
        from: Level,
        to: Level,
        policy_version: z.string(),
        applied_by: z.string(),
        at: Timestamp,
      }),
    ),
  })
  .meta({ id: 'Drift' });
export type Drift = z.infer<typeof Drift>;

export const ReviewFigures = z
  .object({
    decisions: z.number(),
    approved: z.number(),
    rejected: z.number(),
    approval_rate: z.number().nullable().describe('From 0 to 1'),
    median_ms: z.number().nullable().describe('From the request for review to the decision'),
    p90_ms: z.number().nullable(),
    too_quick: z.number().describe('Approvals within `quick_ms`'),
  })
  .meta({ id: 'ReviewFigures' });
export type ReviewFigures = z.infer<typeof ReviewFigures>;

/** Counts the votes of people only. */
export const ReviewHealth = z
  .object({
    quick_ms: z.number(),
    overall: ReviewFigures,
    expired: z.number(),
    by_reviewer: z.array(z.object({ reviewer: z.string(), ...ReviewFigures.shape })),
    by_tool: z.array(z.object({ tool: z.string(), ...ReviewFigures.shape })),
    by_day: z.array(z.object({ day: z.string().describe('YYYY-MM-DD, in UTC'), ...ReviewFigures.shape })),
    time_to_decide: z.array(z.object({ up_to_ms: z.number().nullable(), decisions: z.number() })),
    quick_approvals: z
      .array(z.object({ action_id: z.string(), reviewer: z.string(), tool: z.string(), ms: z.number(), at: Timestamp }))
      .describe('The latest 50'),
  })
  .meta({ id: 'ReviewHealth' });
export type ReviewHealth = z.infer<typeof ReviewHealth>;

export const Statistics = z
  .object({
    events: z.number(),
    actions: z.number(),
    by_status: z.record(z.string(), z.number()),
    by_tool: z.record(z.string(), z.number()),
    by_agent: z.record(z.string(), z.number()),
  })
  .meta({ id: 'Statistics' });
export type Statistics = z.infer<typeof Statistics>;

export const Rebuild = z
  .object({
    state: z.enum(['idle', 'running', 'done', 'failed']),
    events: z.number().describe('Projected so far'),
    total: z.number().describe('The size of the log, as far as it is known'),
    error: z.string().optional(),
  })
  .meta({ id: 'Rebuild' });
export type Rebuild = z.infer<typeof Rebuild>;

export const ErasureRequest = z.strictObject({ user_id: z.string().min(1).max(256) });

export const Erasure = z
  .object({
    actions: z.number().describe("How many of the user's actions the log holds"),
    runs: z.number(),
    cancelled: z.array(z.string()),
    unresolved: z.array(z.string()).describe('Effects that had been sent, and whose outcome is not yet known'),
  })
  .meta({ id: 'Erasure' });
export type Erasure = z.infer<typeof Erasure>;
