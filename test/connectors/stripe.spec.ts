import { closingAfterEach, PATIENT } from '../support/providers/harness';
import { PAYMENT, startStripe, STRIPE_TOKEN } from '../support/providers/stripe';
import { openWithPresets } from './preset-runner';

const keep = closingAfterEach();
const args = { payment_intent: PAYMENT, amount: 1050 };

async function open(token = STRIPE_TOKEN) {
  const stripe = await keep(startStripe());
  return { stripe, ...(await keep(openWithPresets({ type: 'stripe', url: stripe.url, token }))) };
}

test('the action’s key makes a second attempt harmless, for less than the day that Stripe keeps it', async () => {
  const { stripe, connector, prepare } = await open();
  const refund = await prepare('issue_refund', args);
  expect(refund.summary).toContain('Refund 1050 ');
  const outcome = { kind: 'done', result: { id: 're_1', status: 'succeeded', amount: 1050, currency: 'usd' } };
  expect([await refund.run(), await refund.run()]).toEqual([outcome, outcome]);
  expect(stripe.refunds).toHaveLength(1);
  expect(await refund.watched()).toEqual([1050]);
  expect(connector.keyLifetimeMs).toBeGreaterThan(0);
  expect(connector.keyLifetimeMs).toBeLessThan(24 * 3_600_000);
});

test.each([{ amount: undefined }, { amount: 0 }, { amount: 10.5 }, { amount: 100_001 }, { reason: 'fraudulent' }])(
  '%j is refused',
  async (change) => {
    const { stripe, send } = await open();
    expect(await send('issue_refund', { ...args, ...change })).toMatchObject({ kind: 'refused' });
    expect(stripe.refunds).toEqual([]);
  },
);

test.each([
  ['succeeded', 'done'],
  ['failed', 'refused'],
  ['canceled', 'refused'],
])('a pending refund is followed until it has %s', async (status, kind) => {
  const { stripe, connector, prepare } = await open();
  stripe.next.status = 'pending';
  const refund = await prepare('issue_refund', args);
  const pending = await refund.run();
  const follow = () => connector.follow(refund.call, pending.result, PATIENT);
  expect(pending.kind).toBe('pending');
  expect(await follow()).toEqual(pending);
  expect(await refund.verified()).toBe(false);

  stripe.refunds[0].status = status;
  stripe.failNext(401);
  expect(await follow()).toEqual(pending);
  expect(await follow()).toMatchObject({ kind, result: { status } });
  // The replay still says "pending".
  expect(await refund.run()).toMatchObject({ kind, result: { status } });
});

test('verify finds the action’s own refund, also on a later page', async () => {
  const { stripe, prepare, send } = await open();
  const refund = await prepare('issue_refund', args);
  await send('issue_refund', args);
  expect(await refund.verified()).toBe(false);
  await refund.run();
  for (let i = 0; i < 120; i++) stripe.refunds.push({ ...stripe.refunds[0], id: `re_other${i}` });
  expect(await refund.verified()).toBe(true);
});

test.each([
  [409, 'idempotency_key_in_use', undefined, 'ambiguous'],
  [400, undefined, 'idempotency_error', 'ambiguous'],
  [500, undefined, 'api_error', 'ambiguous'],
  [400, 'rate_limit', undefined, 'not_sent'],
  [429, 'lock_timeout', undefined, 'not_sent'],
  [400, 'charge_disputed', undefined, 'refused'],
])('HTTP %d %s %s is %s', async (status, code, type, kind) => {
  const { stripe, send } = await open();
  stripe.failNext(status, code, type);
  expect(await send('issue_refund', args)).toMatchObject({ kind });
  expect(stripe.requests).toHaveLength(1);
});

test('a wrong key is refused, and not repeated', async () => {
  const { send } = await open('sk_test_wrong');
  expect(await send('issue_refund', args)).toMatchObject({
    kind: 'refused',
    error: expect.stringContaining('Bearer [secret]'),
  });
});
