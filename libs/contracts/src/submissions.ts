import { z } from 'zod';
import { Decision } from './api';
import { fact, NOTHING } from './envelope';
import type { Route } from './routes';
import { Status } from './vocabulary';

/** The `typ` of a JWT that stands for a token. A submission has another, so one read from a topic opens no route. */
export const ACCESS_JWT_TYPE = 'deedgate-access+jwt';
export const ACCESS_JWT_MAX_SECONDS = 300;

/** It is published in the answer, so it has no room for prose. */
export const SubmissionId = z.string().regex(/^[\w:-][\w.:-]{0,127}$/, 'must be 1 to 128 letters, digits or "_-.:"');

/** The payload of a sender's JWS, without its `data`. */
export const SubmissionEnvelope = z.object({
  specversion: z.literal('1.0'),
  id: SubmissionId.describe('With the sender, it identifies the submission for ever.'),
  source: z.string().min(1),
  type: z.string(),
  audience: z.string().describe("The gate's id."),
});

export const Vote = Decision.omit({ release: true })
  .extend({ action_id: z.string().max(64) })
  .meta({ id: 'Vote' });
export type Vote = z.infer<typeof Vote>;

const Refusal = z.object({
  status: z.int().describe('What HTTP would have answered.'),
  code: z.string(),
  fields: z.array(z.string()).optional().describe('The top-level fields at fault.'),
});

/** What became of a submission. It has an action and its status, or else a refusal. */
export const SubmissionAnswer = z
  .object({
    submission_id: z.string(),
    sender: z.string(),
    action_id: z.string().optional(),
    status: Status.optional(),
    duplicate: z.boolean().optional().describe('The gate had this action or vote already.'),
    refusal: Refusal.optional(),
  })
  .meta({ id: 'SubmissionAnswer' });
export type SubmissionAnswer = z.infer<typeof SubmissionAnswer>;

/** A keyed hash of what was signed. */
const fingerprint = z.string();

export const Placed = z.object({
  action: z.string(),
  repeats: z.string().optional(),
  /** Whether the action existed before this submission. */
  existed: z.boolean(),
});
export type Placed = z.infer<typeof Placed>;

export const SubmissionFact = z.discriminatedUnion('type', [
  fact('submission.placed', Placed.extend({ fingerprint }), NOTHING),
  fact('submission.answered', z.object({ answer: SubmissionAnswer, fingerprint }), NOTHING),
]);
export type SubmissionFact = z.infer<typeof SubmissionFact>;

export const submissionRoutes = {
  getSubmission: {
    method: 'GET',
    path: '/v1/submissions/:id',
    service: 'intake',
    who: ['agent', 'reviewer'],
    summary: 'Read the answer to something that the caller sent over Kafka',
    query: z.object({
      sha256: z.string().optional().describe('Of the signed payload, in hex. Gives 409 if the id answers another'),
    }),
    reply: SubmissionAnswer,
  },
  asyncApi: {
    method: 'GET',
    path: '/asyncapi.json',
    service: 'every',
    who: ['anyone'],
    summary: 'Describe the public Kafka topics, and give the id that submissions are signed for',
    reply: z.object({ info: z.object({ 'x-gate-id': z.string() }).loose() }).loose(),
  },
} as const satisfies Record<string, Route>;
