import { ConnectorConfig } from '@deedgate/config';
import { callOf, closingAfterEach, connect, PATIENT, sendJson, serve } from '../support/providers/harness';

const keep = closingAfterEach();

async function open(operation, entry = {}) {
  const api = await keep(serve(({ headers }, response) => sendJson(response, 200, headers)));
  const connector = await keep(
    connect({ type: 'http', url: `${api.url}/v2/`, operations: { it: operation }, ...entry }),
  );
  return { api, connector, send: (args) => connector.call(callOf('it', args), PATIENT) };
}

test('arguments stay data in the path, the query and the body', async () => {
  const { api, send } = await open({
    method: 'patch',
    path: '/orders/{id}/note.{kind}',
    query: { tag: '{tags}', q: 'for {who}', absent: '{absent}', v: 2 },
    body: { note: { text: '{text}', tags: '{tags}', absent: '{toString}' }, source: 'gate' },
  });
  await send({ id: 'a/b?c#d é%', kind: 'txt', tags: ['x&y=1', 2], who: 'a+b', text: '"{id}"', admin: true });
  expect(api.requests).toMatchObject([
    { method: 'PATCH', url: '/v2/orders/a%2Fb%3Fc%23d%20%C3%A9%25/note.txt?tag=x%26y%3D1&tag=2&q=for%20a%2Bb&v=2' },
  ]);
  expect(JSON.parse(api.requests[0].body)).toEqual({ note: { text: '"{id}"', tags: ['x&y=1', 2] }, source: 'gate' });
});

test.each([['.'], ['..'], ['../admin'], ['a\\..\\b'], ['..;'], [''], [null], [['a']], [undefined]])(
  '%j in a path is refused',
  async (id) => {
    const { api, send } = await open({ method: 'DELETE', path: '/orders/{id}' });
    expect(await send({ id })).toEqual({ kind: 'refused', error: expect.stringMatching(/^id: /) });
    expect(api.requests).toEqual([]);
  },
);

test('two arguments cannot make ".." between them', async () => {
  const { send } = await open({ method: 'GET', path: '/files/{name}{suffix}' });
  expect(await send({ name: '.', suffix: '.' })).toMatchObject({ kind: 'refused' });
  expect(await send({ name: 'a..', suffix: '.txt' })).toMatchObject({ kind: 'done' });
});

test('the remaining arguments can be sent as a form', async () => {
  const { api, send } = await open({ method: 'POST', path: '/{id}', body: 'remaining', encoding: 'form' });
  await send({ id: 1, to: '+1 555', n: 2 });
  expect(api.requests).toMatchObject([
    { url: '/v2/1', body: 'to=%2B1%20555&n=2', headers: { 'content-type': 'application/x-www-form-urlencoded' } },
  ]);
});

test('secret headers are sent and never shown; others and the key are', async () => {
  const headers = {
    Authorization: `Basic ${btoa('gate:hunter22')}`,
    'X-Api-Key': 'open-sesame',
    'X-Tenant': 'acme-corp',
  };
  const { api, connector } = await open(
    { method: 'POST', path: '/', body: 'remaining' },
    { headers, idempotency_header: 'Request-Id' },
  );
  const call = callOf('it', { password: 'hunter22' });
  expect((await connector.call(call, PATIENT)).result).toMatchObject({
    authorization: expect.stringMatching(/^Basic \[secret\]$/),
    'x-api-key': '[secret]',
    'x-tenant': 'acme-corp',
    'request-id': call.key,
  });
  expect(api.requests[0].headers).toMatchObject({ authorization: headers.Authorization, 'x-api-key': 'open-sesame' });
  expect(connector.describe(call)).toMatchObject({
    headers: { authorization: '[secret]' },
    body: '{"password":"[secret]"}',
  });
  expect(connector.keyLifetimeMs).toBe(24 * 3_600_000);
  expect((await open({ method: 'GET', path: '/' })).connector.keyLifetimeMs).toBe(0);
});

test.each([
  [{ path: 'http://elsewhere.example/x' }, 'must be a URL path'],
  [{ path: '/x?y={y}' }, 'with no query'],
  [{ query: { id: { id: null } } }, 'in quotes'],
  [{ body: { order: { id: null } } }, 'in quotes'],
])('the operation %j is an error that says why', (change, advice) => {
  const operations = { it: { method: 'POST', path: '/', ...change } };
  const { error } = ConnectorConfig.safeParse({ type: 'http', url: 'http://127.0.0.1', operations });
  expect(error.issues[0].message).toContain(advice);
});
