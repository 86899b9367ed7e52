import { z } from 'zod';
import { Action, listOf, Page } from './api';
import { AuditKey, Checkpoint, ConsistencyProof, Receipt } from './audit-proof';
import {
  ActionHistory,
  Compensation,
  CompensationState,
  Drift,
  Erasure,
  ErasureRequest,
  Explanation,
  Rebuild,
  ReviewHealth,
  Statistics,
} from './audit-reports';
import { FailureKind, LabelRequest, RunSummary, RunTrace } from './audit-runs';
import { Duration } from './duration';
import { OfAgent, type Route } from './routes';
import { ActionKind, Status } from './vocabulary';

const Name = z.string().max(2048).optional();
export const Moment = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'must be an RFC 3339 time (write + as %2B) or a date')
  .optional();
const period = {
  since: Moment.describe('From this time on. A date is the start of that day in UTC'),
  until: Moment.describe('Up to and including this time. A date is the end of that day in UTC'),
};

// Strict, so that a mistyped filter cannot pass for a search that matched everything.
export const TrailFilter = z.strictObject({
  user: Name,
  agent: Name,
  tool: Name,
  resource: Name,
  status: Status.optional(),
  reviewer: Name,
  kind: ActionKind.optional(),
  ...period,
});
export type TrailFilter = z.infer<typeof TrailFilter>;

export const TrailQuery = TrailFilter.extend(Page.shape);
export type TrailQuery = z.infer<typeof TrailQuery>;

export const CompensationQuery = z.strictObject({
  state: CompensationState.optional(),
  user: Name,
  agent: Name,
  tool: Name,
  ...Page.shape,
});
export type CompensationQuery = z.infer<typeof CompensationQuery>;

export const RunListQuery = z.strictObject({
  user: Name,
  agent: Name,
  failure: z.enum(['any', ...FailureKind.options]).optional(),
  ...period,
  ...Page.shape,
});
export type RunListQuery = z.infer<typeof RunListQuery>;

export const HealthQuery = z.strictObject({
  ...period,
  quick: Duration.default('5s').describe('An approval within this time was too quick to have been read'),
});
export type HealthQuery = z.infer<typeof HealthQuery>;

const read = { method: 'GET', service: 'audit', who: ['auditor'] } as const;
const readByStaff = { ...read, who: ['auditor', 'operator'] } as const;
const jsonLines = { ...read, produces: 'application/x-ndjson', reply: z.string() } as const;

export const auditRoutes = {
  searchTrail: {
    ...read,
    path: '/v1/audit/actions',
    summary: 'Search the audit trail, newest first',
    query: TrailQuery,
    reply: listOf(Action),
  },
  downloadTrailCsv: {
    ...read,
    path: '/v1/audit/trail.csv',
    summary: 'Download the matching actions as CSV that is safe in a spreadsheet',
    query: TrailFilter,
    produces: 'text/csv',
    reply: z.string(),
  },
  downloadTrailJsonl: {
    ...jsonLines,
    path: '/v1/audit/trail.jsonl',
    summary: 'Download the matching actions, one a line',
    query: TrailFilter,
  },
  getHistory: {
    ...read,
    path: '/v1/audit/actions/:id',
    summary: 'Read an action and its events',
    reply: ActionHistory,
  },
  explain: {
    ...read,
    path: '/v1/audit/actions/:id/explain',
    summary: "Tell an action's story, from its input to its undo",
    reply: Explanation,
  },
  listCompensation: {
    ...read,
    path: '/v1/audit/compensation',
    summary: 'List the effects that succeeded, newest first, and whether each can be undone',
    query: CompensationQuery,
    reply: listOf(Compensation),
  },

  listRuns: {
    ...read,
    path: '/v1/audit/runs',
    summary: 'List runs, newest first',
    query: RunListQuery,
    reply: listOf(RunSummary),
  },
  getTrace: {
    ...read,
    path: '/v1/audit/runs/:id',
    who: ['agent', 'auditor'],
    summary: "Read a run's trace",
    query: OfAgent,
    reply: RunTrace,
  },
  labelRun: {
    ...read,
    method: 'POST',
    path: '/v1/audit/runs/:id/labels',
    summary: 'Name a failure whose kind the log does not show',
    query: OfAgent,
    body: LabelRequest,
    reply: RunTrace,
  },

  getDrift: {
    ...read,
    path: '/v1/audit/drift',
    summary: "Report agents that asked above their ceiling, and rulebooks that lowered a tool's gate level",
    reply: Drift,
  },
  getReviewHealth: {
    ...read,
    path: '/v1/audit/review-health',
    summary: 'Report how fast and how readily people approve',
    query: HealthQuery,
    reply: ReviewHealth,
  },
  getStatistics: { ...read, path: '/v1/audit/statistics', summary: 'Count events and actions', reply: Statistics },

  exportLog: {
    ...jsonLines,
    path: '/v1/audit/export',
    summary: 'Download all events as stored, one a line, then their signed checkpoint',
  },
  downloadEvents: {
    ...jsonLines,
    path: '/v1/audit/events',
    summary: 'Download all events in log order, one AuditEvent a line, with their sealed content opened',
  },
  getCheckpoint: {
    ...readByStaff,
    path: '/v1/audit/checkpoint',
    summary: 'Sign a checkpoint of the log as it stands; 409 if the log does not extend the last one',
    reply: Checkpoint,
  },
  getConsistency: {
    ...readByStaff,
    path: '/v1/audit/consistency',
    summary: 'Prove that the log extends what it was at an earlier size',
    query: z.strictObject({ from: z.coerce.number().int().nonnegative() }),
    reply: ConsistencyProof,
  },
  getReceipt: {
    ...read,
    path: '/v1/audit/actions/:id/receipt',
    summary: "Prove that an action's events are in the log",
    reply: Receipt,
  },
  listKeys: {
    ...readByStaff,
    path: '/v1/audit/keys',
    summary: 'List the public keys of checkpoints, newest first',
    reply: listOf(AuditKey),
  },
  rotateKey: {
    method: 'POST',
    path: '/v1/audit/keys',
    service: 'audit',
    who: ['operator'],
    summary: 'Make a new signing key. The one before it signs too, until the next rotation',
    reply: listOf(AuditKey),
  },

  startRebuild: {
    ...readByStaff,
    method: 'POST',
    path: '/v1/audit/rebuild',
    summary: 'Build the audit projections again from the log, while the gate runs',
    reply: Rebuild,
  },
  getRebuild: { ...readByStaff, path: '/v1/audit/rebuild', summary: "Read a rebuild's progress", reply: Rebuild },
  eraseUser: {
    method: 'POST',
    path: '/v1/audit/erasures',
    service: 'audit',
    who: ['operator'],
    summary: "Destroy a user's keys and cancel their open actions. This cannot be undone",
    body: ErasureRequest,
    reply: Erasure,
  },
} as const satisfies Record<string, Route>;
