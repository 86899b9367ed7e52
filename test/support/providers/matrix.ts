import { faultProxy, SMTP_REPLIES } from './fault-proxy';
import { GITHUB_TOKEN, REPO, startGithub } from './github';
import { sendJson, serve } from './harness';
import { startMcpHttp } from './mcp';
import { CHANNEL, SLACK_TOKEN, startSlack } from './slack';
import { startSmtp } from './smtp';
import { PAYMENT, startStripe, STRIPE_TOKEN } from './stripe';

/** For each fault: the outcome of the one attempt that meets it, and how many effects that attempt has. */
const FAULTS = [
  { fault: 'unreachable', kind: 'not_sent', effects: 0 },
  { fault: 'dropped before the provider acted', kind: 'ambiguous', effects: 0 },
  { fault: 'dropped after the provider acted', kind: 'ambiguous', effects: 1 },
  { fault: 'slow reply', kind: 'ambiguous', effects: 1 },
  { fault: 'throttled', kind: 'not_sent', effects: 0 },
  { fault: 'rejected', kind: 'refused', effects: 0 },
  { fault: 'server error after the provider acted', kind: 'ambiguous', effects: 1 },
];

/** A relay's error reply to a message means that it did not take it, so no relay acts and then gives one. */
export const faultsFor = (name) => FAULTS.filter(({ fault }) => name !== 'smtp' || !fault.startsWith('server error'));

async function behindProxy(provider, { effect = /^(POST|PUT|PATCH|DELETE) /, replies, entry, ...rest }) {
  const proxy = await faultProxy(provider.port, effect, replies);
  const close = () => proxy.close().then(provider.close);
  return { ...rest, provider, proxy, entry: entry(proxy), close };
}

async function plainHttp(entry, secret) {
  const receiver = await serve((_, response) => sendJson(response, 200, { ok: true }));
  const effects = () => receiver.requests.length;
  return behindProxy(receiver, { entry, secret, tool: 'record', payload: (n) => ({ n }), effects });
}

async function github(tool, payload) {
  const provider = await startGithub();
  const entry = ({ url }) => ({ type: 'github', url, token: GITHUB_TOKEN });
  return behindProxy(provider, { entry, secret: GITHUB_TOKEN, tool, payload, effects: () => provider.writes().length });
}

const WEBHOOK_SECRET = `whsec_${btoa('a key of twenty-four bytes')}`;
const BEARER = 'bearer-0123456789';

/**
 * Each starts a provider behind the fault proxy, and gives: `entry`, the connector's configuration; `tool`, an effect
 * (a preset, or `record`, which a rulebook must declare); `payload(n)`, different for each n; `effects()`, the count
 * so far; `secret`, which must never come back; `proxy`; `provider`; and `close`.
 */
export const WORLDS = {
  webhook: () => plainHttp(({ url }) => ({ type: 'webhook', url, secret: WEBHOOK_SECRET }), WEBHOOK_SECRET),
  http() {
    const operations = { record: { method: 'POST', path: '/records', body: 'remaining' } };
    return plainHttp(
      ({ url }) => ({ type: 'http', url, headers: { Authorization: `Bearer ${BEARER}` }, operations }),
      BEARER,
    );
  },
  async mcp() {
    const server = await startMcpHttp();
    return behindProxy(server, {
      effect: /tools\/call/,
      entry: ({ url }) => ({ type: 'mcp', url, headers: { Authorization: `Bearer ${BEARER}` } }),
      secret: BEARER,
      tool: 'record',
      payload: (n) => ({ n }),
      effects: () => server.effects.length,
    });
  },
  async smtp() {
    const login = { user: 'gate', password: 'correct horse' };
    const relay = await startSmtp(login);
    return behindProxy(relay, {
      effect: /(^|\n)\.\r\n$/,
      replies: SMTP_REPLIES,
      entry: ({ port }) => ({ type: 'smtp', host: '127.0.0.1', port, from: 'gate@example.com', ...login }),
      secret: login.password,
      tool: 'send_email',
      payload: (n) => ({ to: ['ana@example.com'], subject: `Order ${n}`, text: 'It has shipped.' }),
      effects: () => relay.mails.length,
    });
  },
  async slack() {
    const slack = await startSlack();
    return behindProxy(slack, {
      effect: /^POST \/api\/chat\./,
      entry: ({ url }) => ({ type: 'slack', url: `${url}/api/`, token: SLACK_TOKEN }),
      secret: SLACK_TOKEN,
      tool: 'post_slack_message',
      payload: (n) => ({ channel: CHANNEL, text: `Order ${n} has shipped.` }),
      effects: async () => (await slack.messages()).length,
    });
  },
  'github issues': () =>
    github('update_ticket_status', (n) => ({ repo: REPO, number: 1, status: n % 2 ? 'closed' : 'open' })),
  'github access': () => github('grant_access', (n) => ({ repo: REPO, username: `user${n}`, role: 'triage' })),
  async stripe() {
    const stripe = await startStripe();
    return behindProxy(stripe, {
      entry: ({ url }) => ({ type: 'stripe', url, token: STRIPE_TOKEN }),
      secret: STRIPE_TOKEN,
      tool: 'issue_refund',
      payload: (n) => ({ payment_intent: PAYMENT, amount: 100 + n }),
      effects: () => stripe.refunds.length,
    });
  },
};
