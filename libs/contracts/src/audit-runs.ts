import { z } from 'zod';
import { RunUpdate } from './api';
import { fact } from './envelope';
import { Json, JsonObject } from './json';
import { Denial } from './records';
import { ActionKind, Status, Timestamp } from './vocabulary';

export const FAILURE_KINDS = [
  'model',
  'format',
  'tool_selection',
  'tool_execution',
  'authorization',
  'state',
  'memory',
  'loop',
  'security',
  'product',
] as const;
export const FailureKind = z.enum(FAILURE_KINDS);
export type FailureKind = z.infer<typeof FailureKind>;

export const Failure = z
  .object({
    kind: FailureKind,
    action_id: z.string().optional().describe('Absent when it concerns the whole run'),
    detail: z.string(),
    labelled_by: z.string().optional().describe('The person who named the kind. Absent when the log shows it'),
  })
  .meta({ id: 'Failure' });
export type Failure = z.infer<typeof Failure>;

export const ToolCall = z
  .object({
    tool: z.string(),
    arguments: JsonObject,
    omitted: z
      .boolean()
      .optional()
      .describe('The arguments are left out, as the trace is too large. The action has them'),
    authorized: z.boolean(),
    latency_ms: z.number().nullable().describe('From request to outcome, with any wait for a person. Null while open'),
    result_summary: z.string(),
    action_id: z.string(),
    kind: ActionKind,
    status: Status,
    requested_at: Timestamp,
    review_ms: z.number().optional().describe('The part of the latency spent waiting for a person'),
    denial: Denial.optional(),
  })
  .meta({ id: 'ToolCall' });
export type ToolCall = z.infer<typeof ToolCall>;

export const RunTrace = z
  .object({
    run_id: z.string(),
    user_id: z.string(),
    agent: z.string(),
    model: z.string().nullable(),
    input: Json.nullable(),
    tool_calls: z.array(ToolCall),
    final_answer: Json.nullable(),
    cost: RunUpdate.shape.cost.unwrap().nullable(),
    stop_reason: z.string().nullable(),
    tainted: z.boolean(),
    failures: z.array(Failure),
  })
  .meta({ id: 'RunTrace' });
export type RunTrace = z.infer<typeof RunTrace>;

export const RunSummary = z
  .object({
    run_id: z.string().nullable().describe('Null when only erased events named it, or it has no action yet'),
    user_id: z.string(),
    agent: z.string(),
    started_at: Timestamp,
    updated_at: Timestamp,
    steps: z.number(),
    stop_reason: z.string().nullable(),
    tainted: z.boolean(),
    failures: z.array(FailureKind),
  })
  .meta({ id: 'RunSummary' });
export type RunSummary = z.infer<typeof RunSummary>;

export const LabelRequest = z.strictObject({
  kind: FailureKind,
  action_id: z.string().min(1).max(256).optional(),
  note: z.string().max(10_000).optional(),
  remove: z.boolean().default(false).describe('Withdraws the label of this kind and action'),
});
export type LabelRequest = z.infer<typeof LabelRequest>;

/** `run` is the run's keyed hash. */
export const LabelFact = fact(
  'run.labelled',
  z.object({ run: z.string(), kind: FailureKind, action: z.string().optional(), removed: z.boolean() }),
  z.object({ note: z.string().optional() }),
);
export type LabelFact = z.infer<typeof LabelFact>;
