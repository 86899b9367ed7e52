import { allRoutes, CONSOLE_HEADER, ProblemDetails } from '@deedgate/contracts';
import fc from 'fast-check';
import { busyDay } from '../audit/support';
import { unique } from '../support/callers';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { bodiesLike, headerValue, seeded, text } from './inputs';
import { errorsOf, expectCalm, send } from './support';

const gate = useGate((config) => {
  config.people.everyone = { roles: ['support-lead', 'auditor', 'operator'], token: tokenOf('everyone') };
});
let day;
beforeAll(async () => void (day = await busyDay(gate, 'ann', 'a')));

/** For each route with a body, one that it takes. */
const validBodies = ({ id, digest }) => ({
  submitAction: {
    action_type: 'update_ticket_status',
    payload: { id: 'T-1', status: 'pending' },
    user_id: 'ann',
    evidence_refs: [day.read.id],
    input_refs: ['chat_1'],
    reason: 'Asked for',
    run_id: 'run-1',
    boundary: 'effect-bearing',
    required_reviewer_role: 'support-lead',
    dry_run: false,
  },
  updateRun: {
    model: 'm',
    input: 'i',
    final_answer: 'a',
    cost: { input_tokens: 1, output_tokens: 2 },
    stop_reason: 's',
  },
  decide: { decision: 'approved', digest, comment: 'Fine', release: true },
  release: { digest },
  edit: { digest, payload: { text: 'Better' } },
  resolve: { result: 'failed', comment: 'It never came' },
  halt: { reason: 'Drill', agent: 'other', tool: 'refund' },
  resume: { reason: 'Over', agent: 'other', tool: 'refund' },
  grantStanding: { tool: 'post_note', agent: 'other', when: "args.text == 'Hi'", max: 1, expires: '1h' },
  labelRun: { kind: 'product', action_id: id, note: 'Odd', remove: false },
  eraseUser: { user_id: 'nobody' },
  backtest: gate.runtime.config.rulebook,
  applyRulebook: { rulebook: gate.runtime.config.rulebook, dry_run: true },
  signInWithToken: { token: tokenOf('lead') },
  signInWithLink: { code: 'a.b' },
  finishOidc: { url: 'http://127.0.0.1/?code=1' },
});

const QUERY_VALUES = ['0', '1', '500', '5s', 'any', 'agent', 'ann', '0000-01-01', '9999-12-31T23:59:59-23:59'];
const HEADERS = ['content-type', 'content-encoding', 'accept', 'cookie', 'origin', 'range', 'authorization'];
const sometimes = (arbitrary, usual) => fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, arbitrary);

function requestsTo(route, body, ids) {
  const names = Object.keys(route.query?.shape ?? { unknown: true });
  const pair = fc.tuple(fc.constantFrom(...names), fc.oneof(fc.constantFrom(...QUERY_VALUES), text));
  // A wait that is valid would only take time.
  const isWait = ([name, value]) => name === 'wait' && Number(value) > 0 && Number(value) <= 55;
  return fc.record({
    who: fc.constantFrom(...route.who.map((caller) => (caller === 'agent' ? caller : 'everyone'))),
    id: fc.oneof(fc.constant(ids[0]), fc.constantFrom(...ids), text.map(encodeURIComponent)),
    query: fc.array(
      pair.filter((each) => !isWait(each)),
      { maxLength: 2 },
    ),
    headers: sometimes(fc.dictionary(fc.constantFrom(...HEADERS), headerValue, { maxKeys: 2 }), {}),
    body: route.method === 'GET' ? fc.constant(undefined) : bodiesLike(body ?? {}),
  });
}

// MCP answers in JSON-RPC, and has its own test. The console's page is there only after a build.
const ROUTES = Object.entries(allRoutes).filter(([, { path }]) => path !== '/mcp' && path !== '/');

test.each(ROUTES)('%s answers whatever it is sent, or says what is wrong with it', async (name, route) => {
  const waiting = await gate.submit('post_note', { text: unique() });
  const valid = validBodies(waiting)[name];
  route.body?.parse(valid);
  const ids = route.path.includes('/runs/')
    ? [day.run_id]
    : [waiting, ...Object.values(day)].flatMap(({ id }) => id ?? []);

  const property = fc.asyncProperty(requestsTo(route, valid, ids), async ({ who, id, query, headers, body }) => {
    const path = `${route.path.replace(':id', () => id)}?${new URLSearchParams(query)}`;
    const reply = await send(gate, who, route.method, path, { body, headers: { [CONSOLE_HEADER]: '1', ...headers } });
    expect(errorsOf(gate).length && gate.logs.splice(0).filter(({ level }) => level >= 50)).toBe(0);
    if (reply.status >= 400) {
      expect(reply.type).toContain('application/problem+json');
      expect(ProblemDetails.parse(JSON.parse(reply.text)).status).toBe(reply.status);
      expect(reply.status).toBeLessThan(500);
    } else if (!route.produces && !id.match(/^\.*$/)) route.reply.parse(JSON.parse(reply.text));
  });
  await fc.assert(property, seeded(route.body ? 50 : route.query || route.path.includes(':') ? 15 : 4));
});

test('no action is left stuck by any of it', () => expectCalm(gate));
