import { auditRoutes, routes } from '@deedgate/contracts';
import { AgentClient, GateClient, ReviewerClient } from '@deedgate/sdk';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { listen } from './listen';

// A stand-in for a gate, or a proxy before one, that misbehaves on cue.
let server, script, seen;
beforeEach(async () => {
  seen = [];
  server = await listen(async (request, response) => {
    seen.push({ url: request.url, headers: request.headers, body: await text(request) });
    script.shift()(response);
  });
});
afterEach(() => server.close());

const me = { id: 'lead', kind: 'person', roles: [] };
const reply =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
const problem = (status, code, headers = {}) =>
  reply(status, { type: 'about:blank', title: code, status, code, detail: `It is ${code}` }, headers);
const drop = (response) => response.destroy();
const options = (more = {}) => ({ url: server.url, token: 'the-token', ...more });

test('builds the path and query, under a prefix, and throws the problem details', async () => {
  script = [problem(404, 'not_found')];
  const client = new GateClient(options({ url: `${server.url}/gate/`, token: ' the-token\r\n' }));
  await expect(client.call(routes.cancelRun, { id: 'a/b?c$&', query: { agent: 'x&y' } })).rejects.toMatchObject({
    name: 'GateError',
    status: 404,
    code: 'not_found',
    message: 'It is not_found',
  });
  expect(seen).toMatchObject([
    { url: '/gate/v1/runs/a%2Fb%3Fc%24%26/cancel?agent=x%26y', headers: { authorization: 'Bearer the-token' } },
  ]);
});

test.each(['', '.', '..'])('refuses the id "%s", which would address another route', async (id) => {
  await expect(new AgentClient(options()).cancel(id)).rejects.toThrow('is not an id');
  expect(seen).toEqual([]);
});

test('shows no secret in an error or when it is logged', () => {
  expect(() => new GateClient({ token: 'sec\nret' })).toThrow(/^The token holds a character that cannot be sent/);
  expect(() => new GateClient({ url: 'http://me:hunter2@127.0.0.1' })).toThrow(/^(?!.*hunter2).*no password/);
  expect(inspect(new AgentClient(options()).run(), { depth: 9, showHidden: true })).not.toContain('the-token');
});

test.each([
  ['a dropped connection', drop],
  ["a proxy's error page", reply(502, '<h1>Bad Gateway</h1>')],
])('reads again after %s', async (_fault, fault) => {
  script = [fault, reply(200, me)];
  expect(await new GateClient(options()).call(routes.getMe)).toEqual(me);
});

test('does not send a decision again when it may have arrived', async () => {
  script = [drop];
  const vote = new ReviewerClient(options()).approve({ id: 'act_1', digest: 'd' });
  await expect(vote).rejects.toMatchObject({ code: 'no_reply' });
  expect(seen).toHaveLength(1);
});

test('stays away for as long as Retry-After says, then sends even a decision again', async () => {
  script = [problem(429, 'too_many', { 'retry-after': '1' }), problem(409, 'already_decided')];
  const started = Date.now();
  const vote = new ReviewerClient(options()).approve({ id: 'act_1', digest: 'd' });
  await expect(vote).rejects.toMatchObject({ code: 'already_decided' });
  expect(Date.now() - started).toBeGreaterThanOrEqual(990);
});

test('hands a long Retry-After to the caller', async () => {
  script = [problem(429, 'too_many', { 'retry-after': '3600' })];
  await expect(new GateClient(options()).call(routes.getMe)).rejects.toMatchObject({ retryAfterMs: 3_600_000 });
});

test('tells "never sent" from "may have arrived", also over several attempts', async () => {
  script = [() => server.close()];
  const agent = new AgentClient(options({ retries: 1 }));
  await expect(agent.submit({ action_type: 'refund' })).rejects.toMatchObject({ code: 'no_reply' });
  await expect(agent.submit({ action_type: 'refund' })).rejects.toMatchObject({ code: 'unreachable' });
});

test.each([
  ['a redirect', reply(302, '', { location: '/login' })],
  ['a page that is not a gate', reply(200, '<html>')],
])('does not take %s for a reply', async (_kind, answer) => {
  script = [answer];
  await expect(new GateClient(options()).call(routes.getMe)).rejects.toMatchObject({ code: 'bad_reply' });
  expect(seen).toHaveLength(1);
});

test("ends a wait with the signal's own reason", async () => {
  const stop = new AbortController();
  script = [() => stop.abort('enough')];
  await expect(new AgentClient(options()).settled('act_1', { signal: stop.signal })).rejects.toBe('enough');
});

test('streams a body before it has ended', async () => {
  script = [(response) => response.write('first\n')];
  const reader = (await new GateClient(options()).stream(auditRoutes.exportLog)).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe('first\n');
  await reader.cancel();
});
