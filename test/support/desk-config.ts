export const SECRET = `whsec_${Buffer.from('a secret for tests, and nothing else').toString('base64')}`;

/** In tests, a caller's token follows from its name. */
export const tokenOf = (name) => `token-for-${name}-in-tests`;

const withTokens = (entries) =>
  Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, { ...entry, token: tokenOf(name) }]));

const strings = (...names) => ({
  type: 'object',
  required: names,
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
});

/** A configuration with one tool of each kind, as an object that a test may change before it is loaded. */
export const deskConfig = (url) => ({
  agents: withTokens({
    agent: { boundary: 'effect-bearing' },
    other: { boundary: 'effect-bearing' },
    proposer: { boundary: 'review-only' },
    summariser: { boundary: 'support-only' },
  }),
  people: withTokens({
    lead: { roles: ['support-lead'] },
    lead2: { roles: ['support-lead'] },
    lead3: { roles: ['support-lead'] },
    treasurer: { roles: ['finance'] },
    auditor: { roles: ['auditor'] },
    operator: { roles: ['operator'] },
  }),
  connectors: { desk: { type: 'webhook', url, secret: SECRET } },
  tools: {
    get_ticket: { connector: 'desk', risk: 'internal-read', input: strings('id') },
    read_inbox: { connector: 'desk', risk: 'internal-read', untrusted: true },
    update_ticket_status: {
      connector: 'desk',
      risk: 'internal-write',
      reversibility: 'reversible',
      repeatable: true,
      input: strings('id', 'status'),
      resource: "'ticket:' + args.id",
      summary: "'Set ' + args.id + ' to ' + args.status",
      failed_when: 'has(result.error)',
      observe: { tool: 'get_ticket', args: { id: 'args.id' }, watch: ['status'] },
      verify: { tool: 'get_ticket', args: { id: 'args.id' }, when: 'result.status == args.status' },
      undo: { tool: 'update_ticket_status', args: { id: 'args.id', status: 'before.status' } },
      review: { role: 'support-lead' },
    },
    add_tag: {
      connector: 'desk',
      risk: 'internal-write',
      reversibility: 'reversible',
      input: strings('tag'),
      failed_when: 'has(result.error)',
      undo: { tool: 'remove_tag', args: { tag: 'args.tag' } },
      review: { role: 'support-lead' },
    },
    remove_tag: {
      connector: 'desk',
      risk: 'internal-write',
      reversibility: 'reversible',
      undo: { tool: 'add_tag', args: { tag: 'args.tag' } },
    },
    post_note: {
      connector: 'desk',
      risk: 'external-side-effect',
      reversibility: 'compensatable',
      input: strings('text'),
      undo: { manual: 'Post a correction.' },
      review: { role: 'support-lead' },
    },
    refund: {
      connector: 'desk',
      risk: 'privileged',
      reversibility: 'irreversible',
      input: { type: 'object', required: ['amount'], properties: { amount: { type: 'number' } } },
      review: { role: 'support-lead' },
    },
  },
  policy: {
    grants: [
      { id: 'own-tickets', agents: ['*'], tools: ['get_ticket'], result: 'result.owner == user' },
      {
        id: 'desk-work',
        agents: ['*'],
        tools: ['update_ticket_status'],
        user: "user != ''",
        resource: 'before.owner == user',
        arguments: "args.status in ['open', 'pending', 'closed']",
      },
      { id: 'the-rest', agents: ['*'], tools: ['read_inbox', 'add_tag', 'post_note', 'refund'] },
    ],
    denials: [
      {
        id: 'legal-hold',
        tools: ['update_ticket_status'],
        when: 'before.hold',
        message: 'This ticket is on legal hold.',
      },
    ],
    reviews: [
      { id: 'closing', tools: ['update_ticket_status'], when: "args.status == 'closed'", role: 'support-lead' },
    ],
    limits: [],
  },
});
