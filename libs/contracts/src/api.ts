import { z } from 'zod';
import { Duration } from './duration';
import { Json, JsonObject, LIMITS } from './json';
import { Answer, Denial, EffectRecord, Reason, Requirements, ReviewRecord, UndoPlan } from './records';
import { ActionKind, Boundary, GateLevel, Reversibility, Risk, Status, Timestamp, ToolName } from './vocabulary';

const Id = z.string().min(1).max(256);
const Text = z.string().max(10_000);
const Refs = z.array(z.string().trim().min(1).max(2048)).max(1000).default([]);

export const ActionRequest = z
  .strictObject({
    action_type: ToolName,
    payload: JsonObject.default({}),
    user_id: z.string().max(256).optional(),
    evidence_refs: Refs,
    input_refs: Refs,
    reason: Text.optional(),
    run_id: Id.optional(),
    boundary: Boundary.optional(),
    idempotency_key: Id.optional(),
    required_reviewer_role: Id.optional(),
    dry_run: z.boolean().default(false),
  })
  .meta({ id: 'ActionRequest' });
export type ActionRequest = z.infer<typeof ActionRequest>;

/** An action that another cites or resembles. An outside reference has only its `ref`. */
export const Reference = z
  .object({
    ref: z.string(),
    action_type: z.string().optional(),
    status: Status.optional(),
    requested_by: z.string().optional(),
    requested_at: Timestamp.optional(),
    payload: JsonObject.optional(),
    result: Json.optional(),
    tainted: z.boolean().optional(),
    omitted: z.boolean().optional().describe('The payload and result are left out, as the evidence is too large'),
    withheld: z.boolean().optional().describe('Only the type and status are given, as the caller may not see it'),
  })
  .meta({ id: 'Reference' });
export type Reference = z.infer<typeof Reference>;

const forReviewers = {
  summary: z.string().optional(),
  resource: z.string().optional(),
  risk: Risk.optional(),
  reversibility: Reversibility.optional(),
  before: Json.optional(),
  /** The watched state in the round before, when a change to it opened this one. */
  changed_from: Json.optional(),
  after: Json.optional(),
  undo: UndoPlan.optional(),
  evidence: z.array(Reference).optional(),
  why: z.array(Reason).optional(),
  requirements: Requirements.optional(),
  awaiting_roles: z.array(z.string()).optional(),
  /** The ids of the reviews that count: an edit or a change of state or rules voids the earlier ones. */
  counted_reviews: z.array(z.string()).optional(),
  released_by: z.string().optional(),
  rule_error: z.string().optional(),
};

export const Action = z
  .object({
    id: z.string(),
    action_type: z.string(),
    kind: ActionKind,
    payload: JsonObject,
    user_id: z.string(),
    evidence_refs: z.array(z.string()),
    input_refs: z.array(z.string()),
    reason: z.string().optional(),
    run_id: z.string().optional(),
    boundary: Boundary,
    idempotency_key: z.string().optional(),
    required_reviewer_role: z.string().optional(),
    dry_run: z.boolean(),
    requested_by: z.string(),
    requested_at: Timestamp,
    updated_at: Timestamp,
    status: Status,
    duplicate: z.boolean(),
    round: z.number(),
    gate_level: GateLevel.nullable(),
    digest: z.string().nullable(),
    message: z.string().describe('Tells a model what happened, and whether to try again'),
    answers: z.array(Answer).optional(),
    denial: Denial.optional(),
    reviews: z.array(ReviewRecord),
    effect: EffectRecord.optional(),
    result: Json.optional(),
    error: z.string().optional(),
    call: Json.optional().describe('For a dry run: the call that would be made, with secrets masked'),
    repeats: z.string().optional(),
    blocked_by: z.string().optional().describe('An action id, or `halt`'),
    expires_at: Timestamp.optional(),
    original_payload: JsonObject.optional(),
    undoes: z.string().optional(),
    undone_by: z.string().optional(),
    task: z.string().optional().describe('For a manual undo: what a person must do, and then resolve'),
    erased: z.boolean().optional(),
    ...forReviewers,
  })
  .meta({ id: 'Action' });
export type Action = z.infer<typeof Action>;

export const listOf = <T extends z.ZodType>(item: T) => z.object({ items: z.array(item), next: z.string().nullable() });

export const Wait = z.object({ wait: z.coerce.number().min(0).max(LIMITS.waitSeconds).default(0) });
export const Page = z.object({
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the `next` of an earlier page')
    .optional(),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});

const Digest = z.string().min(1).max(128);
export const Decision = z
  .strictObject({
    decision: z.enum(['approved', 'rejected']),
    digest: Digest,
    comment: Text.optional(),
    release: z.boolean().default(false),
  })
  .meta({ id: 'Decision' });
export type Decision = z.infer<typeof Decision>;

export const Release = z.strictObject({ digest: Digest });
export const Edit = z.strictObject({ digest: Digest, payload: JsonObject });
export type Edit = z.infer<typeof Edit>;
export const Resolution = z.strictObject({ result: z.enum(['succeeded', 'failed']), comment: Text.trim().min(1) });
export type Resolution = z.infer<typeof Resolution>;

export const RunUpdate = z
  .strictObject({
    model: Id.optional(),
    input: Json.optional(),
    final_answer: Json.optional(),
    cost: z.strictObject({ input_tokens: z.int().nonnegative(), output_tokens: z.int().nonnegative() }).optional(),
    stop_reason: Id.optional(),
  })
  .meta({ id: 'RunUpdate' });
export type RunUpdate = z.infer<typeof RunUpdate>;

export const Run = z
  .object({
    run_id: z.string(),
    agent: z.string(),
    actions: z.array(z.string()),
    tainted: z.boolean(),
    stopped: z.string().optional(),
    ...RunUpdate.shape,
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof Run>;

export const RunUndo = z
  .object({
    complete: z.boolean(),
    undone: z.array(z.string()),
    cannot_undo: z.array(z.object({ action_id: z.string(), reason: z.string() })),
    stopped_at: Action.optional().describe('The undo that failed or is still open, or an effect that is `unknown`'),
    remaining: z.array(z.string()),
  })
  .meta({ id: 'RunUndo' });
export type RunUndo = z.infer<typeof RunUndo>;

export const HaltRequest = z.strictObject({
  reason: Text.trim().min(1),
  agent: Id.optional(),
  tool: ToolName.optional(),
});
export type HaltRequest = z.infer<typeof HaltRequest>;
export const ResumeRequest = HaltRequest.partial();
export type ResumeRequest = z.infer<typeof ResumeRequest>;

export const Halt = z.object({ ...ResumeRequest.shape, by: z.string(), at: Timestamp }).meta({ id: 'Halt' });
export type Halt = z.infer<typeof Halt>;

export const StandingRequest = z.strictObject({
  tool: ToolName,
  agent: Id.optional(),
  when: z.string().min(1).max(2000).describe('A CEL condition'),
  max: z.int().min(1).max(100_000),
  expires: Duration,
});
export type StandingRequest = z.infer<typeof StandingRequest>;

export const StandingApproval = z
  .object({
    ...StandingRequest.omit({ expires: true }).shape,
    id: z.string(),
    granted_by: z.string(),
    own_subjects: z.array(z.string()).optional().describe("Keyed hashes of the granter's other names"),
    role: z.string(),
    expires_at: Timestamp,
  })
  .meta({ id: 'StandingApproval' });
export type StandingApproval = z.infer<typeof StandingApproval>;

export const ControlView = z
  .object({ policy_version: z.string(), halts: z.array(Halt), standing_approvals: z.array(StandingApproval) })
  .meta({ id: 'Control' });
export type ControlView = z.infer<typeof ControlView>;

export const Me = z.object({
  id: z.string(),
  kind: z.enum(['agent', 'person', 'service']),
  roles: z.array(z.string()),
});
export type Me = z.infer<typeof Me>;

export const ToolListing = z
  .object({
    name: z.string(),
    description: z.string().optional(),
    input: JsonObject,
    kind: ActionKind,
    risk: Risk,
    reversibility: Reversibility.optional(),
    review_role: z.string().optional().describe('For people only'),
  })
  .meta({ id: 'Tool' });
export type ToolListing = z.infer<typeof ToolListing>;

export const ReviewContext = z
  .object({
    timeline: z.array(z.object({ type: z.string(), at: Timestamp, actor: z.string(), round: z.number().optional() })),
    related: z.array(Action).describe('Other open actions on the same resource'),
    repeats: Action.optional(),
    undo_action: Action.optional(),
  })
  .meta({ id: 'ReviewContext' });
export type ReviewContext = z.infer<typeof ReviewContext>;
