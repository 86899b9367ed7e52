import { Rulebook } from '@deedgate/contracts';

const byName = (kind, entries) => new Map(Object.entries(entries).map(([id, entry]) => [id, { kind, id, ...entry }]));

export const CONFIG = {
  agents: byName('agent', {
    worker: { boundary: 'effect-bearing' },
    proposer: { boundary: 'review-only' },
    summariser: { boundary: 'support-only' },
  }),
  // `ann` is also a user whom agents act for.
  people: byName('person', {
    ann: { roles: ['lead'] },
    lead: { roles: ['lead'] },
    both: { roles: ['lead', 'finance'] },
    treasurer: { roles: ['finance'] },
    manager: { roles: ['manager'] },
    operator: { roles: ['operator'] },
  }),
  reviewer_services: byName('service', { screener: { roles: ['lead'] } }),
};

const review = { role: 'lead', expires: '10m' };
const verify = { tool: 'find', args: { action: 'action_id' }, when: 'result.found' };
const read = { connector: 'desk', risk: 'internal-read', timeout: '2s' };
const write = { connector: 'desk', risk: 'internal-write', timeout: '2s', review };
const amount = { amount: 'args.amount' };

const tools = {
  get_ticket: read,
  find: read,
  read_inbox: { ...read, untrusted: true },
  set_status: {
    ...write,
    reversibility: 'reversible',
    repeatable: true,
    resource: 'args.id',
    observe: { tool: 'get_ticket', args: { id: 'args.id' }, watch: ['status'] },
    verify,
    undo: { tool: 'set_status', args: { id: 'args.id', status: 'before.status' } },
  },
  add_points: { ...write, reversibility: 'reversible', undo: { tool: 'take_back', args: amount } },
  take_back: { ...write, reversibility: 'irreversible' },
  credit: {
    ...write,
    reversibility: 'compensatable',
    undo: { tool: 'take_back', args: amount },
    review: { role: 'lead', expires: '12s', remind: '7s', escalate: { after: '3s', role: 'manager' } },
  },
  post_note: { ...write, reversibility: 'compensatable', undo: { manual: 'Post a correction.' } },
  refund: {
    ...write,
    connector: 'bank',
    risk: 'privileged',
    reversibility: 'irreversible',
    verify,
    review: { ...review, quorum: 2 },
  },
};

const spending = { id: 'spending', tools: ['add_points', 'credit', 'refund'], per: 'user', window: '30s', max: 100 };
const policy = {
  grants: [
    { id: 'tickets', agents: ['*'], tools: ['set_status'], resource: "before.status != 'locked'" },
    { id: 'money', agents: ['*'], tools: spending.tools, arguments: 'args.amount <= 80' },
    { id: 'rest', agents: ['*'], tools: ['get_ticket', 'read_inbox', 'post_note'] },
  ],
  reviews: [
    { id: 'closing', tools: ['set_status'], when: "args.status == 'closed'", role: 'lead' },
    { id: 'large', tools: ['refund', 'add_points'], when: 'args.amount > 60', role: 'finance' },
  ],
  limits: [{ ...spending, sum: 'args.amount' }],
};

/** What these mean is written a second time, by hand, in checker/rules.ts. */
export const RULEBOOKS = {
  usual: Rulebook.parse({ tools, policy }),
  strict: Rulebook.parse({
    tools,
    policy: {
      ...policy,
      denials: [{ id: 'no-pending', tools: ['set_status'], when: "args.status == 'pending'" }],
      reviews: [...policy.reviews, { id: 'credits', tools: ['credit'], role: 'finance' }],
      limits: [{ ...spending, sum: 'args.amount + 20' }],
    },
  }),
  moved: Rulebook.parse({
    tools: {
      ...tools,
      add_points: { ...tools.add_points, connector: 'bank' },
      credit: { ...tools.credit, connector: 'bank' },
    },
    policy,
  }),
};
