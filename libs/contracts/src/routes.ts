import { z } from 'zod';
import {
  Action,
  ActionRequest,
  ControlView,
  Decision,
  Edit,
  HaltRequest,
  listOf,
  Me,
  ReviewContext,
  ToolListing,
  Page,
  Release,
  Resolution,
  ResumeRequest,
  Run,
  RunUndo,
  RunUpdate,
  StandingApproval,
  StandingRequest,
  Wait,
} from './api';
import { Status, type Service } from './vocabulary';

/** `reviewer` is a person or a reviewer service. `auditor` and `operator` are people with that role. */
export type Caller = 'anyone' | 'agent' | 'reviewer' | 'person' | 'auditor' | 'operator';

/** One HTTP route. The server, the OpenAPI document and the SDK are all made from these. */
export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** At most one parameter, named `:id`. */
  path: string;
  /** `every` is answered by each process, whatever it hosts. */
  service: Service | 'every';
  who: readonly Caller[];
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  reply: z.ZodType;
  /** The media type of a reply that is streamed as text. Left out, the reply is JSON. */
  produces?: string;
}

export const OfAgent = z.object({
  agent: z.string().max(2048).optional().describe('Needed when two agents used the run id'),
});

export const QueueQuery = Page.extend({
  status: Status.extract(['awaiting_review', 'awaiting_release', 'unknown']).optional(),
  agent: z.string().optional(),
  tool: z.string().optional(),
  role: z.string().optional(),
  resource: z.string().optional(),
});
export type QueueQuery = z.infer<typeof QueueQuery>;

const onAction = { method: 'POST', query: Wait, reply: Action } as const;

export const routes = {
  submitAction: {
    ...onAction,
    path: '/v1/actions',
    service: 'intake',
    who: ['agent'],
    summary: 'Submit an action',
    body: ActionRequest,
  },
  getAction: {
    ...onAction,
    method: 'GET',
    path: '/v1/actions/:id',
    service: 'intake',
    who: ['agent', 'reviewer'],
    summary: 'Read an action',
  },
  cancelAction: {
    ...onAction,
    path: '/v1/actions/:id/cancel',
    service: 'intake',
    who: ['agent', 'operator'],
    summary: 'Cancel an action that has not started',
  },
  undoAction: {
    ...onAction,
    path: '/v1/actions/:id/undo',
    service: 'intake',
    who: ['person'],
    summary: 'Roll back or compensate an effect; returns the undo action',
  },

  listTools: {
    method: 'GET',
    path: '/v1/tools',
    service: 'intake',
    who: ['agent', 'person'],
    summary: 'List the tools that an agent has a grant for, or for a person all of them',
    reply: listOf(ToolListing),
  },

  updateRun: {
    method: 'PUT',
    path: '/v1/runs/:id',
    service: 'intake',
    who: ['agent'],
    summary: "Add to a run's trace",
    body: RunUpdate,
    reply: Run,
  },
  cancelRun: {
    method: 'POST',
    path: '/v1/runs/:id/cancel',
    service: 'intake',
    who: ['agent', 'operator'],
    summary: 'Stop a run, and cancel what it has not started',
    query: OfAgent,
    reply: Run,
  },
  undoRun: {
    method: 'POST',
    path: '/v1/runs/:id/undo',
    service: 'intake',
    who: ['agent', 'person'],
    summary: "Undo a run's effects, last first; call again to continue",
    query: OfAgent.extend({ wait: Wait.shape.wait.unwrap().default(30) }),
    reply: RunUndo,
  },

  listReviews: {
    method: 'GET',
    path: '/v1/reviews',
    service: 'review',
    who: ['reviewer'],
    summary: "List the actions that wait for one of the caller's roles, oldest first",
    query: QueueQuery,
    reply: listOf(Action).extend({
      total: z.number().describe("All that wait for the caller's roles, or for `role`, whatever the other filters"),
    }),
  },
  listDecided: {
    method: 'GET',
    path: '/v1/reviews/history',
    service: 'review',
    who: ['person'],
    summary: "List the actions that lately left the caller's queue, newest first",
    query: Page,
    reply: listOf(Action),
  },
  getContext: {
    method: 'GET',
    path: '/v1/reviews/:id/context',
    service: 'review',
    who: ['person'],
    summary: "Read an action's timeline, and the actions around it",
    reply: ReviewContext,
  },
  getMe: {
    method: 'GET',
    path: '/v1/me',
    service: 'review',
    who: ['agent', 'reviewer'],
    summary: 'Say who the caller is',
    reply: Me,
  },
  decide: {
    ...onAction,
    path: '/v1/reviews/:id',
    service: 'review',
    who: ['reviewer'],
    summary: 'Approve or reject',
    body: Decision,
  },
  release: {
    ...onAction,
    path: '/v1/reviews/:id/release',
    service: 'review',
    who: ['person'],
    summary: 'Release an approved irreversible effect',
    body: Release,
  },
  edit: {
    ...onAction,
    path: '/v1/reviews/:id/edit',
    service: 'review',
    who: ['person'],
    summary: 'Replace the payload, which opens a new round',
    body: Edit,
  },
  resolve: {
    ...onAction,
    path: '/v1/reviews/:id/resolve',
    service: 'review',
    who: ['person'],
    summary: 'Settle an unknown outcome or a manual undo',
    body: Resolution,
  },

  getControl: {
    method: 'GET',
    path: '/v1/control',
    service: 'review',
    who: ['person'],
    summary: 'Read the halts in force, and the standing approvals that the caller may see',
    reply: ControlView,
  },
  halt: {
    method: 'POST',
    path: '/v1/control/halt',
    service: 'review',
    who: ['operator'],
    summary: 'Hold effects: all, or those of one agent or tool',
    body: HaltRequest,
    reply: ControlView,
  },
  resume: {
    method: 'POST',
    path: '/v1/control/resume',
    service: 'review',
    who: ['operator'],
    summary: 'Lift the halt of the same scope',
    body: ResumeRequest,
    reply: ControlView,
  },
  grantStanding: {
    method: 'POST',
    path: '/v1/control/standing-approvals',
    service: 'review',
    who: ['person'],
    summary: 'Approve a class of compensatable effects ahead',
    body: StandingRequest,
    reply: StandingApproval,
  },
  revokeStanding: {
    method: 'DELETE',
    path: '/v1/control/standing-approvals/:id',
    service: 'review',
    who: ['person'],
    summary: 'Revoke a standing approval',
    reply: ControlView,
  },
} as const satisfies Record<string, Route>;
