import { parseConfig } from './index';

const STRIPE = 'pay: { type: stripe, token: "${KEY}" }';
const file = ({ connectors = STRIPE, tools = '', granted = 'issue_refund', roles = 'operator, lead' }) => `
agents: { bot: { boundary: effect-bearing, token: a } }
people: { ann: { roles: [${roles}], token: b } }
connectors: { ${connectors} }
tools: { ${tools} }
policy: { grants: [{ id: g, agents: [bot], tools: ["${granted}"] }] }`;
const load = (parts, services = []) => parseConfig(file(parts), { fileName: 'f', env: { KEY: 'key' }, services });
const toolsOf = (parts) => load(parts).rulebook.tools;

describe('built-in tools', () => {
  it('exist once their connector does, and go to operators', () => {
    expect(toolsOf({}).issue_refund).toMatchObject({ connector: 'pay', review: { role: 'operator' } });
    expect(() => toolsOf({ roles: 'lead' })).toThrow(/^f:5:\d+: issue_refund needs a person/);
  });

  it('all pass the checks', () => {
    const others =
      'a: { type: slack, token: t }, b: { type: github, token: t }, c: { type: smtp, host: h, from: a@b.c }';
    const tools = toolsOf({ connectors: `${STRIPE}, ${others}`, granted: '*' });
    expect(new Set(Object.values(tools).map(({ connector }) => connector))).toEqual(new Set(['pay', 'a', 'b', 'c']));
  });

  it('are overridden key by key', () => {
    const builtIn = toolsOf({}).issue_refund;
    expect(toolsOf({ tools: 'issue_refund: { timeout: 5s, review: { role: lead } }' }).issue_refund).toEqual({
      ...builtIn,
      timeout: '5s',
      review: { ...builtIn.review, role: 'lead' },
    });
  });

  it.each([
    'issue_refund: { risk: Internal-Write }',
    'issue_refund: { reversibility: compensatable, undo: { manual: x } }',
    'refund: { connector: pay, operation: issue_refund, risk: internal-write }',
    'find_stripe_refund: { operation: issue_refund, risk: internal-read }',
  ])('cannot be loosened by %s', (tools) => expect(() => toolsOf({ tools })).toThrow(/less strict/));

  it('give way to a tool of that name on another connector', () => {
    const connectors = `${STRIPE}, own: { type: mcp, command: x }`;
    const tools = toolsOf({ connectors, tools: 'get_stripe_payment: { connector: own, risk: read-only }' });
    expect(tools.get_stripe_payment.resource).toBeUndefined();
    expect(tools[tools.issue_refund.observe.tool].connector).toBe('pay');
  });

  it('must be named where two connectors bring them, and then read through their own', () => {
    const connectors = `${STRIPE}, eu: { type: stripe, token: t }`;
    expect(() => toolsOf({ connectors })).toThrow(/pay and eu each bring "issue_refund"/);
    const tools = toolsOf({
      connectors,
      tools: 'refund: { connector: eu, operation: issue_refund }',
      granted: 'refund',
    });
    expect(tools.refund).toMatchObject({ connector: 'eu', reversibility: 'irreversible' });
    expect(tools[tools.refund.observe.tool]).toMatchObject({ connector: 'eu', operation: 'get_stripe_payment' });
  });
});

describe('a connector', () => {
  const mail = (fields) => ({ connectors: `m: { type: smtp, host: h, from: a@b.c, ${fields} }`, granted: '*' });

  it('is not faulted for a secret that this process leaves out', () => {
    expect(load(mail('user: u, password: "${KEY}"')).connectors.size).toBe(0);
    expect(() => load(mail('user: u'))).toThrow(/connectors.m needs both/);
  });

  it('has variables filled at any depth', () => {
    const operations = '{ o: { method: post, path: /a, body: { keys: ["${KEY}"] } } }';
    const connectors = `h: { type: http, url: "http://127.0.0.1", operations: ${operations} }`;
    const config = load({ connectors, granted: '*' }, ['execution']);
    expect(config.connectors.get('h').operations.o.body).toEqual({ keys: ['key'] });
  });
});
