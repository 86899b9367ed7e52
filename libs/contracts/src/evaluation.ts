import { z } from 'zod';
import { Moment } from './audit-routes';
import { Json } from './json';
import { Requirements } from './records';
import { OfAgent, type Route } from './routes';
import { Rulebook } from './rulebook';
import { Question, Timestamp } from './vocabulary';

/** What policy decided, in brief. */
export const Ruling = z
  .object({
    outcome: z.enum(['allowed', 'needs_person', 'denied']),
    denial: z.object({ question: Question, code: z.string(), rule: z.string().optional() }).optional(),
    requirements: Requirements.optional(),
    why: z.array(z.string()).optional().describe('What asks for a person: rule ids, or codes such as `tainted`'),
  })
  .meta({ id: 'Ruling' });
export type Ruling = z.infer<typeof Ruling>;

export const ReplayedDecision = z.object({
  action_id: z.string(),
  tool: z.string(),
  round: z.number(),
  policy_version: z.string(),
  recorded: Ruling,
  result: z.enum(['same', 'different', 'erased']),
  differences: z.array(z.object({ field: z.string(), recorded: Json, derived: Json })),
});
export type ReplayedDecision = z.infer<typeof ReplayedDecision>;

export const Replay = z
  .object({ run_id: z.string(), agent: z.string(), decisions: z.array(ReplayedDecision) })
  .meta({ id: 'Replay' });
export type Replay = z.infer<typeof Replay>;

export const Change = z.enum(['newly_allowed', 'newly_denied', 'newly_needs_person', 'other_reviewers', 'cannot_tell']);
export type Change = z.infer<typeof Change>;

/** What the log lacks for a decision under other rules. */
export const Gap = z.enum(['erased', 'missing_observation', 'missing_result', 'uncertain_total']);
export type Gap = z.infer<typeof Gap>;

export const Finding = z.object({
  type: z.literal('finding'),
  change: Change,
  action_id: z.string(),
  requested_at: Timestamp,
  agent: z.string(),
  tool: z.string(),
  run_id: z.string().optional(),
  round: z.number(),
  was: Ruling,
  would: Ruling.optional(),
  gap: Gap.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const Tally = z.object({
  type: z.literal('tally'),
  done: z.boolean().describe('True on the last line, and only there'),
  actions: z.number(),
  changes: z.record(Change, z.number()),
});
export type Tally = z.infer<typeof Tally>;

export const BacktestLine = z.discriminatedUnion('type', [Finding, Tally]);
export type BacktestLine = z.infer<typeof BacktestLine>;

const forAuditors = { service: 'audit', who: ['auditor'] } as const;

/** Neither route writes to the log, or calls a tool. */
export const evaluationRoutes = {
  replayRun: {
    ...forAuditors,
    method: 'GET',
    path: '/v1/audit/runs/:id/replay',
    summary: "Derive each of a run's decisions again from its recorded inputs",
    query: OfAgent,
    reply: Replay,
  },
  backtest: {
    ...forAuditors,
    method: 'POST',
    path: '/v1/audit/backtest',
    summary: 'Judge all history under a proposed rulebook: a line for each change, and running tallies',
    query: z.strictObject({ since: Moment.describe('Report from this time on. Earlier actions still fill limits') }),
    body: Rulebook,
    reply: BacktestLine,
    produces: 'application/x-ndjson',
  },
} as const satisfies Record<string, Route>;
