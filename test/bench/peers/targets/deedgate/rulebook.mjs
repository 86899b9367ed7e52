export const TOKENS = { agent: 'bench-agent-token', lead: 'bench-lead-token', auditor: 'bench-auditor-token' };

const refund = {
  connector: 'sink',
  risk: 'internal-write',
  reversibility: 'reversible',
  input: {
    type: 'object',
    required: ['order', 'customer', 'amount', 'currency'],
    properties: {
      order: { type: 'string' },
      customer: { type: 'string' },
      amount: { type: 'number' },
      currency: { type: 'string' },
      note: { type: 'string' },
    },
  },
  resource: "'order:' + args.order",
  summary: "'Refund ' + string(args.amount) + ' ' + args.currency + ' on ' + args.order",
  failed_when: 'has(result.error)',
  undo: { tool: 'payments.recharge', args: { order: 'args.order', amount: 'args.amount' } },
  review: { role: 'lead' },
};

/** Ten rules: one grant with three conditions, seven denials and two review rules. Each is evaluated for each action. */
const rulesFor = (tool) => ({
  grants: [
    {
      id: `${tool}-grant`,
      agents: ['support-agent'],
      tools: [tool],
      user: "user != ''",
      resource: "resource.startsWith('order:')",
      arguments: "args.amount > 0 && args.currency in ['EUR', 'USD']",
    },
  ],
  denials: Array.from({ length: 7 }, (_, n) => ({
    id: `${tool}-denial-${n}`,
    tools: [tool],
    when: `args.customer == 'blocked-${n}' || args.amount > ${10_000 + n}`,
  })),
  reviews: [
    { id: `${tool}-large`, tools: [tool], when: 'args.amount > 100', role: 'lead' },
    { id: `${tool}-dollars`, tools: [tool], when: "args.currency == 'USD'", role: 'lead' },
  ],
});

/** A configuration with a tool for each ten rules. The benchmark calls the first. */
export function benchConfig(sinkUrl, ruleCount = 100) {
  const names = Array.from({ length: ruleCount / 10 }, (_, n) => (n === 0 ? 'payments.refund' : `payments.other-${n}`));
  const rules = names.map(rulesFor);
  const all = (kind) => rules.flatMap((each) => each[kind]);
  const recharge = {
    connector: 'sink',
    risk: 'internal-write',
    reversibility: 'irreversible',
    review: { role: 'lead' },
  };
  return {
    agents: { 'support-agent': { boundary: 'effect-bearing', token: TOKENS.agent } },
    people: { lead: { roles: ['lead'], token: TOKENS.lead }, auditor: { roles: ['auditor'], token: TOKENS.auditor } },
    connectors: {
      sink: { type: 'webhook', url: sinkUrl, secret: `whsec_${btoa('a secret for the benchmark alone')}` },
    },
    tools: { ...Object.fromEntries(names.map((name) => [name, refund])), 'payments.recharge': recharge },
    policy: { grants: all('grants'), denials: all('denials'), reviews: all('reviews') },
  };
}
