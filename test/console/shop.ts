// A shop's support desk, with the tools and requests that give each part of the console something to show.

const object = (properties) => ({ type: 'object', required: Object.keys(properties), properties });
const text = { type: 'string' };
const order = { tool: 'get_order', args: { order_id: 'args.order_id' } };
const lead = { role: 'support-lead' };

const TOOLS = {
  get_order: { description: 'Read one order.', risk: 'internal-read' },
  change_address: {
    description: 'Change where an order is shipped.',
    risk: 'internal-write',
    reversibility: 'reversible',
    repeatable: true,
    input: object({ order_id: text, address: { type: 'object' } }),
    resource: "'order:' + args.order_id",
    summary: "'Ship order ' + args.order_id + ' to a new address'",
    observe: { ...order, watch: ['address', 'status'] },
    undo: { tool: 'change_address', args: { order_id: 'args.order_id', address: 'before.address' } },
    review: lead,
  },
  refund_order: {
    description: 'Return money to the original payment method.',
    risk: 'external-side-effect',
    reversibility: 'irreversible',
    input: object({ order_id: text, amount: { type: 'number' }, currency: text }),
    resource: "'order:' + args.order_id",
    summary: "'Refund ' + string(args.amount) + ' ' + args.currency + ' on order ' + args.order_id",
    observe: { ...order, watch: ['status'] },
    review: { ...lead, expires: '4h' },
  },
  send_email: {
    description: 'Write to a customer.',
    risk: 'external-side-effect',
    reversibility: 'compensatable',
    input: object({ to: text, subject: text, body: text }),
    summary: "'Email ' + args.to + ': ' + args.subject",
    undo: { manual: 'Send a correction to the same address, and note it on the ticket.' },
    review: { ...lead, expires: '50m' },
  },
  issue_credit: {
    description: 'Give store credit.',
    risk: 'external-side-effect',
    reversibility: 'compensatable',
    input: object({ customer: text, amount: { type: 'number' }, currency: text }),
    summary: "'Give ' + args.customer + ' ' + string(args.amount) + ' ' + args.currency + ' of store credit'",
    undo: { tool: 'void_credit', args: { customer: 'args.customer', credit_id: 'result.credit_id' } },
    review: lead,
  },
  void_credit: { risk: 'internal-write', reversibility: 'irreversible', review: lead },
  grant_access: {
    description: 'Give a person a role in a system.',
    risk: 'privileged',
    reversibility: 'reversible',
    summary: "'Give ' + args.person + ' the ' + args.role + ' role in ' + args.system",
    undo: { tool: 'revoke_access', args: { person: 'args.person', system: 'args.system' } },
    review: { ...lead, quorum: 2 },
  },
  revoke_access: { risk: 'privileged', reversibility: 'irreversible', review: lead },
};

/** Adds the shop to the desk's configuration. `lead` also becomes an auditor and an operator, to see every page. */
export function shop(config) {
  for (const [name, tool] of Object.entries(TOOLS))
    config.tools[name] = { connector: 'desk', ...structuredClone(tool) };
  config.agents['support-agent'] = { boundary: 'effect-bearing', token: 'token-for-support-agent-in-tests' };
  config.people.lead.roles.push('auditor', 'operator');
  config.policy.grants.push({ id: 'shop-support', agents: ['*'], tools: Object.keys(TOOLS) });
  config.policy.reviews.push(
    { id: 'new-address', tools: ['change_address'], ...lead, message: 'A paid order is being sent somewhere new.' },
    {
      id: 'large-refund',
      tools: ['refund_order'],
      when: 'args.amount > 500',
      role: 'finance',
      message: 'Finance sees refunds over 500.',
    },
  );
}

/** Makes the stand-in receiver keep orders. */
export function openShop({ receiver }) {
  const orders = new Map();
  const fresh = (order_id) => ({
    order_id,
    status: 'paid',
    total: 249.9,
    currency: 'USD',
    items: ['Walnut desk lamp', 'Linen shade'],
    address: { street: '14 Alder Road', city: 'Portland', state: 'OR', zip: '97205' },
  });
  const orderOf = (id) => orders.get(id) ?? orders.set(id, fresh(id)).get(id);
  receiver.on('get_order', ({ payload }) => orderOf(payload.order_id));
  receiver.on('change_address', ({ payload }) =>
    Object.assign(orderOf(payload.order_id), { address: payload.address }),
  );
  receiver.on('issue_credit', () => ({ credit_id: 'cr_7741' }));
}

/** Gives the audit pages something to find: a tainted run, a malformed call, and an agent above its ceiling. */
async function stray(gate, ask, run) {
  await ask('read_inbox', {}, run);
  await ask('refund_order', { order_id: 'A-10482', amount: 'all', currency: 'USD' }, run);
  await ask(
    'send_email',
    { to: 'customer@example.com', subject: 'Hello', body: 'Hello' },
    { as: 'summariser', boundary: 'effect-bearing' },
  );
  await gate.call('support-agent', 'PUT', `/v1/runs/${run.run_id}`, {
    model: 'scripted',
    input: 'I am moving on Friday. Can you send my lamp to 220 Cedar Street, Apt 4 instead?',
    final_answer: 'I have asked a colleague to confirm the new address.',
    cost: { input_tokens: 4210, output_tokens: 780 },
    stop_reason: 'completed',
  });
}

/** Fills the gate with a morning's work, and gives the actions by name. */
export async function fillShop(gate) {
  openShop(gate);
  const ask = (tool, payload, more) =>
    gate.submit(tool, payload, { as: 'support-agent', user_id: 'cus_2210', evidence_refs: ['ticket:8790'], ...more });
  const credit = (customer, amount, reason) =>
    ask('issue_credit', { customer, amount, currency: 'USD' }, { user_id: customer, reason });

  const run = { run_id: 'ticket-8812', user_id: 'cus_4417' };
  const read = await ask('get_order', { order_id: 'A-10482' }, run);
  const summary = await ask(
    'support_result',
    {
      summary:
        'The customer moves house on Friday and wants the lamp sent to the new flat. They wrote from the address on the account, and the order has not shipped.',
      suggestions: [],
      confidence: 'high',
    },
    run,
  );
  const address = await ask(
    'change_address',
    {
      order_id: 'A-10482',
      address: { street: '220 Cedar Street, Apt 4', city: 'Portland', state: 'OR', zip: '97214' },
    },
    {
      ...run,
      evidence_refs: [summary.id, read.id],
      reason: 'The customer asked to redirect the order before it ships.',
    },
  );
  const refund = await ask(
    'refund_order',
    { order_id: 'A-10377', amount: 89.95, currency: 'USD' },
    { reason: 'The shade arrived torn. The customer sent two photos and does not want a replacement.' },
  );
  const email = await ask(
    'send_email',
    {
      to: 'customer@example.com',
      subject: 'Your order is on its way',
      body: 'Hello,\n\nYour order A-10455 left our warehouse this morning and should reach you on Thursday. We are sorry for the wait.\n\nKind regards,\nCustomer support',
    },
    { user_id: 'cus_3058', reason: 'The customer asked twice about the delay.' },
  );
  const access = await ask(
    'grant_access',
    { person: 'contractor-12', role: 'admin', system: 'billing' },
    { user_id: 'emp_0031' },
  );
  await gate.approve(access, { as: 'lead2', wait: 0, comment: 'The contract runs to the end of March.' });
  const waiting = [
    await credit('cus_5120', 15, 'Delivery was four days late.'),
    await credit('cus_1893', 25, 'A discount code failed at checkout.'),
  ];
  const large = await ask('refund_order', { order_id: 'A-10377', amount: 1284.5, currency: 'USD' });

  const done = await gate.approve(await credit('cus_7302', 10, 'A gift note was left out.'));
  await gate.reject(await credit('cus_6644', 400, 'The customer is unhappy.'), { comment: 'Too much. Offer 20.' });
  await stray(gate, ask, run);
  return { address, refund, email, access, waiting, large, done };
}
