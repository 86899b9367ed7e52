import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { NotPerformed, webhookHandler } from '../../libs/sdk/src/entries/webhook';
import { listen } from './listen';

const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;
const [current, previous] = [newSecret(), newSecret()];
const refund = jest.fn();
const onError = jest.fn();
const handler = webhookHandler({ secret: [current, previous], tools: { refund }, onError });

function delivery({ tool = 'refund', payload = { note: 'é😀' }, secret = current, at = new Date() } = {}) {
  const body = JSON.stringify({ request_id: 'act_1', tool, payload, user_id: 'u1' });
  const headers = {
    'webhook-id': 'key1',
    'webhook-timestamp': String(Math.floor(at.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign('key1', at, body),
  };
  return { method: 'POST', headers, body };
}

let server;
beforeAll(async () => (server = await listen(handler.node)));
afterAll(() => server.close());
beforeEach(() => jest.resetAllMocks());

describe.each([
  ['node:http', (init) => fetch(server.url, init)],
  ['fetch', (init) => handler.fetch(new Request(server.url, init))],
])('served through %s', (_style, send) => {
  const answer = async (init) => {
    const response = await send(init);
    return [response.status, await response.json()];
  };

  test.each([current, previous])('runs a signed call, and keeps a big number exact (%#)', async (secret) => {
    refund.mockResolvedValue({ id: 9007199254740993n });
    expect(await answer(delivery({ secret }))).toEqual([200, { id: '9007199254740993' }]);
    expect(refund.mock.calls).toEqual([[{ note: 'é😀' }, { actionId: 'act_1', userId: 'u1', idempotencyKey: 'key1' }]]);
  });

  test.each([
    ['another secret', 401, () => delivery({ secret: newSecret() })],
    ['a changed body', 401, () => ({ ...delivery(), body: delivery({ payload: { note: 'x' } }).body })],
    ['an old signature', 401, () => delivery({ at: new Date(Date.now() - 600_000) })],
    ['no signature', 401, () => ({ ...delivery(), headers: {} })],
    ['an unknown tool', 404, () => delivery({ tool: 'constructor' })],
    ['a payload that is no object', 400, () => delivery({ payload: [] })],
    ['a huge body', 413, () => delivery({ payload: { note: 'x'.repeat(1_050_000) } })],
    ['a GET', 405, () => ({})],
  ])('runs nothing for %s', async (_fault, status, init) => {
    expect(await answer(init())).toEqual([status, { error: expect.any(String) }]);
    expect(refund).not.toHaveBeenCalled();
  });

  test('says "did not happen" only for NotPerformed, and keeps other errors to itself', async () => {
    refund.mockRejectedValueOnce(new NotPerformed('Already refunded')).mockRejectedValueOnce(new Error('password=x'));
    expect(await answer(delivery())).toEqual([422, { error: 'Already refunded' }]);
    expect(await answer(delivery())).toEqual([500, { error: expect.not.stringContaining('password') }]);
    expect(onError.mock.calls).toEqual([[new Error('password=x'), expect.objectContaining({ tool: 'refund' })]]);
  });
});

test('names a body parser that got there first', async () => {
  const parsed = await listen(async (request, response) => {
    await text(request);
    handler.node(request, response);
  });
  expect(await (await fetch(parsed.url, delivery())).text()).toContain('body parser');
  await parsed.close();
});

test.each([undefined, '', [], 'hunter2'])('will not start with the secret %j', (secret) => {
  expect(() => webhookHandler({ secret, tools: {} })).toThrow('whsec_');
});
