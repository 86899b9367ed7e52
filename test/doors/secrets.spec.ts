import { allRoutes, CONSOLE_HEADER } from '@deedgate/contracts';
import { busyDay, download } from '../audit/support';
import { SECRET, tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { serve } from '../support/providers/harness';
import { eventually } from '../support/wait';
import { eventsOf, send } from './support';

const KEYS = {
  stripe: 'sk_test_standIn0stripe0key',
  github: 'ghp_standIn0github0token',
  slack: 'xoxb-stand-in-0-slack-token',
  header: 'stand/in+0&header=key',
  path: 'standIn0path0token0123',
  notices: 'xoxb-stand-in-0-notice-token',
  signing: 'stand-in-0-signing-secret',
};

const CALLS = {
  by_http: (n) => ({ n }),
  by_hook: (n) => ({ n }),
  issue_refund: (n) => ({ payment_intent: `pi_${n}`, amount: n }),
  grant_access: (n) => ({ repo: 'acme/desk', username: `user${n}`, role: 'triage' }),
  post_slack_message: (n) => ({ channel: 'C0123', text: `Order ${n}` }),
};

/** A stand-in for every provider, which quotes the whole request back, in one way after another. */
const ECHOES = [
  [200, (request) => JSON.stringify({ ok: true, request })],
  [200, (request) => JSON.stringify({ ok: false, error: JSON.stringify(request.headers) })],
  [
    200,
    (request) =>
      JSON.stringify(Object.fromEntries([request.url, ...Object.values(request.headers)].map((key) => [key, 1]))),
  ],
  [401, (request) => JSON.stringify({ message: JSON.stringify(request), error: { message: JSON.stringify(request) } })],
  [500, (request) => `<pre>${encodeURIComponent(JSON.stringify(request))}</pre>`],
];
let provider;
let echo = ECHOES[1];
beforeAll(async () => {
  provider = await serve((request, response) =>
    response.writeHead(echo[0], { 'content-type': 'application/json' }).end(echo[1](request)),
  );
});
const gate = useGate((config) => {
  const { url } = provider;
  const operations = { by_http: { method: 'POST', path: '/echo', body: 'remaining' } };
  Object.assign(config.connectors, {
    by_http: { type: 'http', url, headers: { 'X-Api-Key': KEYS.header }, operations },
    by_hook: { type: 'webhook', url: `${url}/${KEYS.path}`, secret: SECRET },
    stripe: { type: 'stripe', url, token: KEYS.stripe, max_attempts: 1 },
    github: { type: 'github', url, token: KEYS.github, max_attempts: 1 },
    slack: { type: 'slack', url: `${url}/api/`, token: KEYS.slack, max_attempts: 1 },
  });
  for (const name of ['by_http', 'by_hook'])
    config.tools[name] = { ...config.tools.post_note, connector: name, input: { type: 'object' } };
  for (const name of Object.keys(CALLS)) config.tools[name] ??= { review: { role: 'support-lead' } };
  config.policy.grants.push({ id: 'echoes', agents: ['*'], tools: Object.keys(CALLS) });
  config.url = 'http://127.0.0.1:7400';
  config.notices = {
    slack: { url: `${url}/api/`, token: KEYS.notices, signing_secret: KEYS.signing, channel: 'C0123' },
    webhook: { url: `${url}/${KEYS.path}`, secret: SECRET },
  };
});
afterAll(() => provider.close());

async function useEveryConnector() {
  const actions = [];
  for (echo of ECHOES) {
    const calls = Object.entries(CALLS).map(async ([tool, payloadOf]) => {
      const payload = payloadOf(ECHOES.indexOf(echo) + 1);
      const preview = await gate.submit(tool, payload, { dry_run: true });
      const action = await gate.submit(tool, payload);
      if (action.digest) {
        await gate.approve(action, { release: true, wait: 0 });
        await eventually(async () => {
          const types = (await gate.runtime.actions.history(action.id)).map(({ type }) => type);
          expect(types.join()).toMatch(/effect\.(recorded|deferred)/);
        });
      }
      actions.push(preview, await gate.get('agent', `/v1/actions/${action.id}`), await gate.look(action));
    });
    await Promise.all(calls);
  }
  return actions;
}

/** What each route says to those it admits, and to someone who has mistyped a token or put it in the wrong place. */
async function everyReply(ids) {
  const replies = [];
  for (const { method, path, who } of Object.values(allRoutes)) {
    const caller = { anyone: 'lead', reviewer: 'lead', person: 'lead' }[who.at(-1)] ?? who.at(-1);
    const headers = { [CONSOLE_HEADER]: '1' };
    const body = method === 'GET' ? undefined : JSON.stringify({ token: tokenOf('lead') });
    const paths = [...new Set(ids.map((id) => path.replace(':id', id)))];
    for (const each of paths) replies.push(await send(gate, caller, method, each, { headers, body }));
    const mistyped = { authorization: `Bearer ${tokenOf('lead')}x`, cookie: `token=${tokenOf('lead')}` };
    replies.push(await send(gate, undefined, method, `${paths[0]}?token=${tokenOf('lead')}`, { headers: mistyped }));
  }
  return replies.map(({ text, headers }) => [text, [...headers]]);
}

test('no token or credential is in an event, a message, a log line or a reply', async () => {
  const published = jest.spyOn(gate.runtime.bus, 'publish');
  const day = await busyDay(gate, 'ann', 'a');
  await eventually(async () => expect((await eventsOf(gate)).map(({ type }) => type)).toContain('notice.failed'));
  const actions = await useEveryConnector();
  const places = {
    replies: [actions, await everyReply([day.closed.id, day.run_id])],
    events: await download(gate, 'events'),
    messages: published.mock.calls,
    logs: gate.logs,
  };

  const { signing: _neverSent, ...sent } = KEYS;
  for (const key of Object.values(sent)) expect(JSON.stringify(provider.requests).includes(key) && key).toBe(key);
  expect(places.events).toContain('[secret]');
  const tokens = Object.keys({ ...gate.config.agents, ...gate.config.people }).map(tokenOf);
  const secrets = [...Object.values(KEYS), SECRET.slice('whsec_'.length), ...tokens];
  const forms = secrets.flatMap((secret) => [secret, encodeURIComponent(secret), btoa(secret).slice(0, -4)]);
  for (const [place, content] of Object.entries(places)) {
    const text = JSON.stringify(content);
    expect([place, content.length > 0, forms.filter((form) => text.includes(form))]).toEqual([place, true, []]);
  }
});
