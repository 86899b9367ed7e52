import { LIMITS } from '@deedgate/contracts';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Webhook } from 'standardwebhooks';
import { callOf, closingAfterEach, connect, PATIENT, sendJson, serve } from '../support/providers/harness';

const keep = closingAfterEach();
const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;
const secret = newSecret();

async function hook(handle, entry = {}) {
  const receiver = await keep(serve(handle));
  const connector = await keep(connect({ type: 'webhook', url: `${receiver.url}/tools?v=1`, secret, ...entry }));
  return { receiver, connector, send: (timeoutMs = PATIENT) => connector.call(callOf('ping', {}), timeoutMs) };
}

test('the reference library accepts the signature under each secret, and under no other', async () => {
  const secrets = [secret, newSecret()];
  const { receiver, connector } = await hook((_, response) => sendJson(response, 201, { id: 7 }), { secret: secrets });
  const call = callOf('close_ticket', { note: 'café 🎉' });
  expect(await connector.call(call, PATIENT)).toEqual({ kind: 'done', result: { id: 7 } });

  const [{ url, body, headers }] = receiver.requests;
  const sent = { request_id: call.requestId, tool: 'close_ticket', payload: call.payload, user_id: 'u_1' };
  for (const each of secrets) expect(new Webhook(each).verify(body, headers)).toEqual(sent);
  expect(() => new Webhook(newSecret()).verify(body, headers)).toThrow('No matching signature');
  expect([url, headers['idempotency-key']]).toEqual(['/tools?v=1', call.key]);
  expect(connector.describe(call)).toMatchObject({ body: sent, headers: { 'webhook-signature': '[secret]' } });
});

test.each([
  [302, 'ambiguous'],
  [307, 'ambiguous'],
  [404, 'refused'],
  [503, 'ambiguous'],
])('HTTP %d is %s, after one request', async (status, kind) => {
  const { receiver, send } = await hook((_, response) => sendJson(response, status, { why: 1 }, { location: '/next' }));
  expect(await send()).toEqual({ kind, error: `HTTP ${status}`, result: { why: 1 } });
  expect(receiver.requests).toHaveLength(1);
});

test('Retry-After may be a date, or nonsense', async () => {
  const values = [new Date(Date.now() + 3_600_000).toUTCString(), 'soon'];
  const { send } = await hook((_, response) => sendJson(response, 429, {}, { 'retry-after': values.shift() }));
  expect((await send()).retryAfterMs).toBeGreaterThan(3_000_000);
  expect(await send()).toEqual({ kind: 'not_sent', error: 'HTTP 429' });
});

test.each([
  ['fails', (socket) => socket.end('not TLS\r\n'), PATIENT],
  ['never ends', () => {}, 200],
])('a call is not sent if the TLS handshake %s', async (_, onSocket, timeoutMs) => {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {})) && onSocket(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await keep({ close: () => [server.close(), sockets.forEach((socket) => socket.destroy())] });
  const connector = await keep(connect({ type: 'webhook', url: `https://127.0.0.1:${server.address().port}`, secret }));
  expect(await connector.call(callOf('ping', {}), timeoutMs)).toMatchObject({ kind: 'not_sent' });
});

test('a reused connection that drops after the request is ambiguous, and nothing is resent', async () => {
  const { receiver, send } = await hook((_, response) =>
    receiver.requests.length === 3 ? response.destroy() : sendJson(response, 200, {}),
  );
  const kinds = [];
  for (let i = 0; i < 4; i++) kinds.push((await send()).kind);
  expect(kinds).toEqual(['done', 'done', 'ambiguous', 'done']);
  expect(receiver.requests).toHaveLength(4);
});

test('a connection that the server closed while idle costs no call', async () => {
  const { receiver, send } = await hook((_, response) => sendJson(response, 200, {}));
  const connected = once(receiver.server, 'connection');
  await send();
  const [socket] = await connected;
  await once(socket.destroy(), 'close');
  expect(await send()).toMatchObject({ kind: 'done' });
});

describe('a 2xx is done, whatever its body', () => {
  const endless = (response) => {
    const more = () => response.write('y'.repeat(65_536), (error) => error || more());
    more();
  };
  const cut = { truncated: true };
  test.each([
    ['empty', (response) => response.end(), { text: '' }],
    ['malformed', (response) => response.end('{"a":'), { text: '{"a":' }],
    ['marked with a BOM', (response) => response.end('\ufeff{"a":1}'), { a: 1 }],
    ['holding a long id', (response) => response.end('{"id":9007199254740993}'), { id: '9007199254740993' }],
    ['binary', (response) => response.end(Buffer.alloc(200_000, 0xff)), cut],
    ['huge', (response) => response.end(JSON.stringify({ a: '🎉'.repeat(300_000) })), cut],
    ['six times larger when escaped', (response) => response.end('\0'.repeat(100_000)), cut],
    ['cut off', (response) => response.write('12', () => response.socket.end()), { truncated: true, text: '12' }],
    ['endless', endless, cut],
  ])('%s', async (_, reply, result) => {
    const { kind, ...stored } = await (await hook((_, response) => reply(response))).send();
    expect({ kind, ...stored }).toMatchObject({ kind: 'done', result });
    expect(Buffer.byteLength(JSON.stringify(stored))).toBeLessThanOrEqual(LIMITS.resultBytes);
  });

  test('stalled', async () => {
    const { send } = await hook((_, response) => response.write('so far'));
    expect(await send(1500)).toEqual({ kind: 'done', result: { truncated: true, text: 'so far' } });
  });
});

test('a receiver that echoes the secret or the signature leaks neither', async () => {
  const { send } = await hook(({ headers }, response) =>
    sendJson(response, 400, {
      [secret]: [`key ${secret.slice(6)}`, encodeURIComponent(secret), btoa(secret).replace(/=+$/, '')],
      got: headers['webhook-signature'],
    }),
  );
  expect((await send()).result).toEqual({ '[secret]': ['key [secret]', '[secret]', '[secret]'], got: 'v1,[secret]' });
});
