import { z } from 'zod';
import { Duration } from './duration';
import { JsonObject } from './json';
import { Reversibility, Risk, ToolName } from './vocabulary';

const Expression = z.string().min(1).describe('A CEL expression');
const Arguments = z.record(z.string(), Expression).default({});
const Name = z.string().min(1).max(128);
const Patterns = z.array(Name).min(1);
const Count = z.int().positive();

export const ToolReview = z.strictObject({
  role: Name.optional(),
  quorum: Count.default(1),
  expires: Duration.default('24h'),
  own_user: z.boolean().default(false),
  remind: Duration.optional(),
  escalate: z.strictObject({ after: Duration, role: Name }).optional(),
});

export const Tool = z.strictObject({
  description: z.string().optional(),
  connector: Name,
  operation: Name.optional(),
  risk: Risk,
  reversibility: Reversibility.optional(),
  repeatable: z.boolean().default(false),
  untrusted: z.boolean().default(false),
  input: JsonObject.default({ type: 'object' }),
  resource: Expression.optional(),
  summary: Expression.optional(),
  timeout: Duration.default('10s'),
  failed_when: Expression.optional(),
  observe: z
    .strictObject({
      tool: ToolName,
      args: Arguments,
      /** Left out, the whole result is watched. */
      watch: z.array(Name).optional(),
      missing_when: Expression.optional(),
    })
    .optional(),
  verify: z.strictObject({ tool: ToolName, args: Arguments, when: Expression }).optional(),
  undo: z
    .union([z.strictObject({ tool: ToolName, args: Arguments }), z.strictObject({ manual: z.string().min(1) })])
    .optional(),
  review: ToolReview.prefault({}),
});
export type Tool = z.infer<typeof Tool>;

const scope = { id: Name, agents: Patterns.default(['*']), tools: Patterns.default(['*']) };

export const Grant = z.strictObject({
  id: Name,
  agents: Patterns,
  tools: Patterns,
  user: Expression.optional(),
  resource: Expression.optional(),
  arguments: Expression.optional(),
  result: Expression.optional(),
  /** What the agent is told when one of the conditions fails. */
  message: z.string().optional(),
});
export type Grant = z.infer<typeof Grant>;

export const DenialRule = z.strictObject({ ...scope, when: Expression.optional(), message: z.string().optional() });
export type DenialRule = z.infer<typeof DenialRule>;

export const ReviewRule = z.strictObject({
  ...scope,
  when: Expression.optional(),
  role: Name,
  quorum: Count.optional(),
  message: z.string().optional(),
});
export type ReviewRule = z.infer<typeof ReviewRule>;

export const LimitRule = z.strictObject({
  ...scope,
  per: z.enum(['agent', 'user', 'run']),
  window: Duration,
  sum: Expression.optional(),
  max: z.number().nonnegative().max(1e12),
  message: z.string().optional(),
});
export type LimitRule = z.infer<typeof LimitRule>;

export const Rulebook = z.strictObject({
  tools: z.record(ToolName, Tool).default({}),
  policy: z
    .strictObject({
      grants: z.array(Grant).default([]),
      denials: z.array(DenialRule).default([]),
      reviews: z.array(ReviewRule).default([]),
      limits: z.array(LimitRule).default([]),
      /** How many of one agent's actions may wait for review at once. */
      max_waiting: Count.default(10_000),
    })
    .prefault({}),
  runs: z.strictObject({ max_steps: Count.default(200), max_repeats: Count.default(10) }).prefault({}),
});
export type Rulebook = z.infer<typeof Rulebook>;
