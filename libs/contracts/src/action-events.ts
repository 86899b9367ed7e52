import { z } from 'zod';
import { fact, NOTHING } from './envelope';
import { Json, JsonObject } from './json';
import {
  Answer,
  EffectRecord,
  EffectRequest,
  Look,
  Observation,
  Reason,
  Requirements,
  ReviewRecord,
  UndoPlan,
} from './records';
import { ActionKind, Boundary, GateLevel, Question, Reversibility, Risk, Timestamp } from './vocabulary';

export const RequestData = z.object({
  agent: z.string(),
  boundary: Boundary,
  ceiling: Boundary,
  tool: z.string(),
  kind: ActionKind,
  /** Keyed hashes of the user, and of the run. */
  subject: z.string(),
  run: z.string().optional(),
  dry_run: z.boolean().optional(),
  required_reviewer_role: z.string().optional(),
  repeats: z.string().optional(),
  undoes: z
    .object({
      action: z.string(),
      /** Who must agree, and the person in that role whose command this is, if any. */
      role: z.string(),
      commanded_by: z.string().optional(),
      manual: z.boolean(),
      own_user: z.boolean().optional(),
    })
    .optional(),
});
export type RequestData = z.infer<typeof RequestData>;

export const RequestContent = z.object({
  user_id: z.string(),
  payload: JsonObject,
  evidence_refs: z.array(z.string()),
  input_refs: z.array(z.string()),
  reason: z.string().optional(),
  run_id: z.string().optional(),
  idempotency_key: z.string().optional(),
  /** For a rollback: how the effect left its resource. */
  expects: z.object({ resource: z.string(), look: Look, watched: Json.optional() }).optional(),
});
export type RequestContent = z.infer<typeof RequestContent>;

/** What policy learned from other streams. With the action's own events, it is every input to a decision. */
export const Circumstances = z.object({
  tainted: z.boolean().optional(),
  run_stopped: z.enum(['cancelled', 'step_budget', 'loop']).optional(),
  /** Indexes into `evidence_refs` of actions that do not exist. */
  missing_evidence: z.array(z.number()).optional(),
  too_many_waiting: z.boolean().optional(),
  /** The limit that had no room. */
  full_limit: z.string().optional(),
});
export type Circumstances = z.infer<typeof Circumstances>;

/** The terms on which an effect may run. */
export const Terms = z.object({
  gate_level: GateLevel,
  risk: Risk,
  reversibility: Reversibility,
  requirements: Requirements,
  digest: z.string(),
  /** The role that reviews the tool, and so may undo or settle this action even if policy approved it. */
  reviewer_role: z.string(),
  limits: z.array(z.string()),
  expires_at: Timestamp.optional(),
  remind_every_ms: z.number().optional(),
  escalate: z.object({ at: Timestamp, role: z.string() }).optional(),
});
export type Terms = z.infer<typeof Terms>;

export const Assessment = z.object({
  /** The `now` that the rules saw. */
  judged_at: Timestamp,
  policy_version: z.string(),
  round: z.number(),
  answers: z.array(Answer),
  circumstances: Circumstances,
  /** A keyed hash. */
  resource: z.string().optional(),
  denial: z.object({ question: Question, code: z.string(), rule: z.string().optional() }).optional(),
  terms: Terms.optional(),
  reservations: z.array(z.string()).optional(),
  /** A read whose result policy must see before the agent does. */
  checks_result: z.boolean().optional(),
});
export type Assessment = z.infer<typeof Assessment>;

export const AssessmentContent = z.object({
  message: z.string().optional(),
  /** What went wrong in a rule. For auditors, since it may quote rule text or observed state. */
  rule_error: z.string().optional(),
  resource: z.string().optional(),
  summary: z.string().optional(),
  look: Look.optional(),
  undo: UndoPlan.optional(),
  why: z.array(Reason).optional(),
});
export type AssessmentContent = z.infer<typeof AssessmentContent>;

const Report = z.object({
  result: Json.optional(),
  /** The provider's reply in its own format, where `result` loses some of it. See `packAnswer`. */
  raw: Json.optional(),
  error: z.string().optional(),
});
export type Report = z.infer<typeof Report>;

const Comment = z.object({ comment: z.string().optional() });

export const ActionFact = z.discriminatedUnion('type', [
  fact('action.requested', RequestData, RequestContent),
  fact('observation.requested', z.object({ policy_version: z.string() }), z.object({ look: Look })),
  fact(
    'resource.observed',
    z.object({ ok: z.boolean() }),
    z.object({ observation: Observation.optional(), error: z.string().optional() }),
  ),
  fact('resource.changed', NOTHING, z.object({ observation: Observation })),
  fact('assessment.requested', z.object({ reason: z.string() }), NOTHING),
  fact('action.assessed', Assessment, AssessmentContent),
  fact('action.edited', z.object({ by: z.string() }), z.object({ payload: JsonObject })),
  fact('review.recorded', ReviewRecord.omit({ comment: true }), Comment),
  fact('review.refused', z.object({ reviewer_id: z.string(), code: z.string() }), NOTHING),
  fact('review.reminded', NOTHING, NOTHING),
  fact('review.escalated', z.object({ role: z.string() }), NOTHING),
  fact('action.released', z.object({ by: z.string(), digest: z.string() }), NOTHING),
  fact('effect.requested', EffectRequest, NOTHING),
  fact('effect.held', z.object({ by: z.string(), until: Timestamp.optional() }), NOTHING),
  fact('turn.evicted', z.object({ by: z.string() }), NOTHING),
  fact('effect.started', z.object({ attempt: z.number(), deadline: Timestamp }), NOTHING),
  /** An attempt, or a look after one, that settled nothing. `next` says what is tried at `at`. */
  fact(
    'effect.deferred',
    z.object({
      cause: z.enum(['not_sent', 'ambiguous', 'pending', 'not_found']),
      next: z.object({ step: z.enum(['execute', 'verify', 'follow']), at: Timestamp }).optional(),
    }),
    Report,
  ),
  fact(
    'effect.recorded',
    EffectRecord.omit({ input_refs: true, evidence_refs: true }).extend({
      /** Keyed hashes of the user and, if there is one, the resource. */
      concerns: z.array(z.string()),
    }),
    Report.extend({ after: Json.optional(), ...Comment.shape }),
  ),
  fact('read.completed', z.object({ ok: z.boolean(), untrusted: z.boolean() }), Report),
  fact('call.previewed', NOTHING, z.object({ call: Json })),
  fact(
    'action.cancelled',
    z.object({ cause: z.enum(['request', 'run', 'erasure', 'refused']), code: z.string().optional() }),
    NOTHING,
  ),
  fact('action.expired', NOTHING, NOTHING),
  fact('action.undone', z.object({ by: z.string() }), NOTHING),
  fact('undo.linked', NOTHING, NOTHING),
]);
export type ActionFact = z.infer<typeof ActionFact>;
