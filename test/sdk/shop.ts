import { builtPackage } from '../package/built';
import { eventually } from '../support/wait';

const config = `
agents:
  bot: { boundary: effect-bearing }
  adviser: { boundary: review-only }
people:
  lead: { roles: [lead] }
  auditor: { roles: [auditor] }
  operator: { roles: [operator] }
connectors:
  shop: { type: webhook, url: 'https://shop.example/tools', secret: '\${SHOP_SECRET}' }
tools:
  orders.get:
    connector: shop
    operation: get_order
    risk: internal-read
    input: { type: object, required: [id], properties: { id: { type: string } } }
  set_note:
    connector: shop
    risk: internal-write
    reversibility: reversible
    repeatable: true
    input: { type: object, required: [id, note], properties: { id: { type: string }, note: { type: string } } }
    resource: "'order:' + args.id"
    observe: { tool: orders.get, args: { id: args.id }, watch: [note] }
    undo: { tool: set_note, args: { id: args.id, note: before.note } }
    review: { role: lead }
  refund:
    connector: shop
    risk: external-side-effect
    reversibility: compensatable
    input:
      type: object
      additionalProperties: false
      required: [id, amount]
      properties: { id: { type: string }, amount: { type: number } }
    undo: { manual: Charge the customer again. }
    review: { role: lead }
  delete_order: { connector: shop, risk: internal-write, reversibility: irreversible, review: { role: lead } }
policy:
  grants:
    - { id: all, agents: ['*'], tools: ['*'] }
  denials:
    - { id: big, tools: [refund], when: args.amount > 1000, message: Refunds stop at 1000. }
  reviews:
    - { id: vip, tools: [set_note], when: args.note == 'vip', role: lead }
`;

/**
 * The built package's own test gate before a stand-in shop, for a whole suite. Each test gets a user of its own, and
 * `writes` holds what reached the shop for that user. The shop refuses the order `gone`, and dies after writing `crash`.
 */
export function useShop() {
  const shop = { user: '', order: '', writes: [], notes: new Map() };
  let tests = 0;

  beforeAll(async () => {
    shop.built = builtPackage();
    const { startGate } = await shop.built.load('dist/sdk/testing.js');
    const { NotPerformed } = await shop.built.load('dist/sdk/webhook.js');
    const write = (tool) => (payload, call) => {
      if (payload.id === 'gone') throw new NotPerformed('There is no such order.');
      if (call.userId === shop.user) shop.writes.push({ tool, ...payload });
      if (payload.id === 'crash') throw new Error('The shop went down.');
      if (tool === 'set_note') shop.notes.set(payload.id, payload.note);
      return { done: payload };
    };
    const tools = {
      get_order: ({ id }) => ({ id, note: shop.notes.get(id) ?? '' }),
      ...Object.fromEntries(['set_note', 'refund', 'delete_order'].map((tool) => [tool, write(tool)])),
    };
    shop.gate = await startGate({ config, tools, onError: () => {} });
    shop.lead = shop.gate.reviewer('lead');
  }, 150_000);

  beforeEach(() => Object.assign(shop, { user: `user-${++tests}`, order: `order-${tests}`, writes: [] }));

  afterAll(async () => {
    await shop.gate?.stop();
    shop.built?.remove();
  });

  return Object.assign(shop, {
    run: (options = {}, agent = 'bot') => shop.gate.agent(agent).run({ user: shop.user, ...options }),
    /** This test's actions in the lead's queue, once there are so many. */
    waiting: (count) =>
      eventually(async () => {
        const own = [];
        for await (const action of shop.lead.queue()) if (action.user_id === shop.user) own.push(action);
        expect(own).toHaveLength(count);
        return own;
      }),
  });
}
