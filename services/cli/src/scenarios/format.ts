import {
  ActionRequest,
  Boundary,
  Denial,
  Duration,
  GateLevel,
  Json,
  JsonObject,
  Question,
  Status,
  ToolName,
} from '@deedgate/contracts';
import { z } from 'zod';

const Name = z.string().min(1).max(256);

/** What a tool answers. The first entry whose `with` fits the call is used. */
const Reply = z
  .strictObject({
    with: JsonObject.default({}),
    result: Json.optional(),
    /** A refusal: nothing happened. */
    error: z.string().optional(),
    /** No usable answer, so it may have happened. */
    lost: z.boolean().optional(),
  })
  .refine(
    ({ result, error, lost }) => [result !== undefined, error !== undefined, lost].filter(Boolean).length === 1,
    'must have exactly one of "result", "error" and "lost: true"',
  );
export type Reply = z.infer<typeof Reply>;

const Script = z.record(ToolName, z.array(Reply));
export type Script = z.infer<typeof Script>;

const Expectation = z.strictObject({
  status: Status.optional(),
  question: Question.optional(),
  code: Name.optional(),
  rule: Name.optional(),
  why: z.array(Name).optional(),
  roles: z.array(Name).optional(),
  gate_level: GateLevel.optional(),
  duplicate: z.boolean().optional(),
  summary: z.string().optional(),
  undo: JsonObject.optional(),
  result: Json.optional(),
  refused: Name.optional(),
});
export type Expectation = z.infer<typeof Expectation>;

const Expect = z.union([
  Status.transform((status): Expectation => ({ status })),
  Expectation.refine((expected) => Object.keys(expected).length > 0, 'must say what is expected'),
]);

const cast = { agent: Name.optional(), user: z.string().max(256).optional() };

export const CallStep = z.strictObject({
  call: ToolName,
  with: JsonObject.default({}),
  id: Name.optional(),
  ...cast,
  run: Name.optional(),
  boundary: Boundary.optional(),
  reason: ActionRequest.shape.reason,
  evidence: z.array(Name).optional(),
  key: Name.optional(),
  dry_run: z.boolean().optional(),
  times: z.int().min(1).max(10_000).default(1),
  expect: Expect.optional(),
});
export type CallStep = z.infer<typeof CallStep>;

export const PersonStep = z
  .strictObject({
    by: Name,
    do: z.enum(['approve', 'reject', 'release', 'edit', 'undo', 'cancel', 'resolve']),
    action: Name.optional(),
    release: z.boolean().optional(),
    with: JsonObject.optional(),
    result: z.enum(['succeeded', 'failed']).optional(),
    expect: Expect.optional(),
  })
  .refine((step) => (step.do === 'edit') === (step.with !== undefined), 'takes "with" for "do: edit", and only then')
  .refine((step) => (step.do === 'resolve') === !!step.result, 'takes "result" for "do: resolve", and only then')
  .refine((step) => step.do === 'approve' || !step.release, 'takes "release" only for "do: approve"');
export type PersonStep = z.infer<typeof PersonStep>;

/** Each kind of step, by the key that marks it. */
export const STEPS = {
  call: CallStep,
  by: PersonStep,
  check: z.strictObject({ check: Name, expect: Expect }),
  wait: z.strictObject({ wait: Duration }),
  tools: z.strictObject({ tools: Script }),
};
export type Step = z.infer<(typeof STEPS)[keyof typeof STEPS]>;

const Effect = z.strictObject({ tool: ToolName, with: JsonObject.default({}) });
export type Effect = z.infer<typeof Effect>;

const setting = {
  ...cast,
  now: z.iso.datetime({ offset: true, error: 'must be a time such as 2030-01-31T09:00:00Z' }).optional(),
  tools: Script.default({}),
};

export const ScenarioEntry = z.strictObject({
  name: Name,
  ...setting,
  steps: z.array(JsonObject).min(1).optional(),
  trace: z.string().min(1).optional(),
  // A blank heading is usually as good as none. Here that would check nothing, where it may mean "no effects".
  effects: z.union([z.array(Effect), z.null()]).optional(),
});
export type ScenarioEntry = z.infer<typeof ScenarioEntry>;

export const ScenarioFile = z.strictObject({ ...setting, scenarios: z.array(ScenarioEntry).min(1) });

const TracedCall = z.object({
  tool: ToolName,
  arguments: JsonObject.default({}),
  status: Status,
  result_summary: z.string(),
  review_ms: z.number().optional(),
  denial: Denial.optional(),
});
export type TracedCall = z.infer<typeof TracedCall>;

/** As much of a saved run trace as a regression needs. */
export const Trace = z.object({ agent: Name, user_id: z.string(), tool_calls: z.array(TracedCall).min(1) });

export type Placed<T> = T & { line: number };

export interface Scenario {
  name: string;
  file: string;
  line: number;
  agent: string;
  user?: string;
  now?: string;
  /** The first that answers a call is used. */
  scripts: Script[];
  steps: Placed<Step>[];
  trace?: { file: string; calls: Placed<TracedCall>[] };
  effects?: Placed<{ list: Effect[] }>;
}

/** A scenario did not hold. The message starts with the place. */
export class Failure extends Error {
  constructor(file: string, line: number, message: string) {
    super(`${file}:${line}: ${message}`);
  }
}
