import { CONSOLE_HEADER } from '@deedgate/contracts';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { send } from './support';

const PEOPLE = ['lead', 'auditor', 'operator'];
const REVIEWERS = ['checker', ...PEOPLE];
const ANYONE = [undefined, 'stranger', 'agent', ...REVIEWERS];

/** Written from the manual, and on purpose not made from the route tables. */
const RULES = [
  [ANYONE, 'GET', '/ /assets/:id /health/live /health/ready /metrics /openapi.json /asyncapi.json /auth/methods'],
  // Each of these checks a proof of its own: a token in the body, a code, or Slack's signature.
  [ANYONE, 'POST', '/auth/token /auth/link /auth/oidc/start /auth/oidc/finish /auth/sign-out /slack/interactions'],

  [['agent'], 'POST', '/v1/actions /mcp'],
  [['agent'], 'GET', '/mcp'],
  [['agent'], 'DELETE', '/mcp'],
  [['agent'], 'PUT', '/v1/runs/:id'],
  [['agent', ...REVIEWERS], 'GET', '/v1/me /v1/actions/:id /v1/submissions/:id'],
  [['agent', ...PEOPLE], 'GET', '/v1/tools'],
  [['agent', ...PEOPLE], 'POST', '/v1/runs/:id/undo'],
  [['agent', 'operator'], 'POST', '/v1/actions/:id/cancel /v1/runs/:id/cancel'],
  [['agent', 'auditor'], 'GET', '/v1/audit/runs/:id'],

  [REVIEWERS, 'GET', '/v1/reviews'],
  [REVIEWERS, 'POST', '/v1/reviews/:id'],
  [PEOPLE, 'GET', '/v1/reviews/history /v1/reviews/:id/context /v1/control'],
  [PEOPLE, 'POST', '/v1/reviews/:id/release /v1/reviews/:id/edit /v1/reviews/:id/resolve /v1/actions/:id/undo'],
  [PEOPLE, 'POST', '/v1/control/standing-approvals /auth/links'],
  [PEOPLE, 'DELETE', '/v1/control/standing-approvals/:id'],

  [['operator'], 'POST', '/v1/control/halt /v1/control/resume /v1/control/rulebook /v1/audit/keys /v1/audit/erasures'],
  [['auditor', 'operator'], 'GET', '/v1/audit/checkpoint /v1/audit/consistency /v1/audit/keys /v1/audit/rebuild'],
  [['auditor', 'operator'], 'POST', '/v1/audit/rebuild'],
  [['auditor'], 'GET', '/v1/audit/actions /v1/audit/actions/:id /v1/audit/actions/:id/explain'],
  [['auditor'], 'GET', '/v1/audit/actions/:id/receipt /v1/audit/trail.csv /v1/audit/trail.jsonl'],
  [['auditor'], 'GET', '/v1/audit/compensation /v1/audit/runs /v1/audit/runs/:id/replay /v1/audit/drift'],
  [['auditor'], 'GET', '/v1/audit/review-health /v1/audit/statistics /v1/audit/export /v1/audit/events'],
  [['auditor'], 'POST', '/v1/audit/runs/:id/labels /v1/audit/backtest'],
].flatMap(([admitted, method, paths]) => paths.split(' ').map((path) => ({ admitted, method, path })));

// Fastify announces each new server, before any route is added to it.
const registered = [];
const noteRoutes = ({ fastify }) =>
  fastify.addHook('onRoute', ({ method, url }) => registered.push(...[method].flat().map((each) => `${each} ${url}`)));
beforeAll(() => subscribe('fastify.initialization', noteRoutes));
afterAll(() => unsubscribe('fastify.initialization', noteRoutes));

const gate = useGate((config) => {
  config.reviewer_services = { checker: { roles: ['support-lead'], token: tokenOf('checker') } };
});

// Fastify serves HEAD wherever there is GET.
const ALL = RULES.flatMap((rule) => (rule.method === 'GET' ? [rule, { ...rule, method: 'HEAD' }] : [rule]));

test('each route that the server has registered has a rule here, and each rule a route', () => {
  expect(registered.toSorted()).toEqual(ALL.map(({ method, path }) => `${method} ${path}`).sort());
});

test.each(ALL)('$method $path admits just those it should', async ({ admitted, method, path }) => {
  const outcomes = await Promise.all(
    ANYONE.map(async (who) => {
      const { status } = await send(gate, who, method, path.replace(':id', 'none'), {
        headers: { [CONSOLE_HEADER]: '1' },
      });
      return [who, status === 401 || status === 403 ? status : 'admitted'];
    }),
  );
  const refusal = (who) => (who === undefined || who === 'stranger' ? 401 : 403);
  expect(outcomes).toEqual(ANYONE.map((who) => [who, admitted.includes(who) ? 'admitted' : refusal(who)]));
});
