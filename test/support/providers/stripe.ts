import { sendJson, serve } from './harness';

export const STRIPE_TOKEN = 'sk_test_0123456789';
export const PAYMENT = 'pi_1';

const failure = (status, code, message, type = 'invalid_request_error') => [status, { error: { type, code, message } }];

/**
 * A stand-in for Stripe's refunds, written from its documented behaviour: a key replays the first reply, and with other
 * parameters it is an error. PAYMENT is for $1,000.
 * `next.status` is the status of the next refund, and `failNext` sets the reply to the next request.
 */
export async function startStripe() {
  const [refunds, failures, keys, next] = [[], [], new Map(), {}];
  const received = 100_000;
  const refunded = () =>
    refunds
      .filter(({ status }) => !['failed', 'canceled'].includes(status))
      .reduce((sum, { amount }) => sum + amount, 0);

  function create(form) {
    if (form.get('payment_intent') !== PAYMENT) return failure(400, 'resource_missing', 'No such payment_intent');
    const amount = Number(form.get('amount') ?? received - refunded());
    if (amount > received - refunded()) return failure(400, 'amount_too_large', 'More than the unrefunded amount');
    const metadata = Object.fromEntries(
      [...form].filter(([name]) => name.startsWith('metadata[')).map(([name, value]) => [name.slice(9, -1), value]),
    );
    const status = next.status ?? 'succeeded';
    delete next.status;
    refunds.push({ id: `re_${refunds.length + 1}`, object: 'refund', amount, currency: 'usd', status, metadata });
    return [200, { ...refunds.at(-1) }];
  }

  function createOnce(key, body) {
    const first = keys.get(key);
    if (first && first.body !== body) return failure(400, undefined, 'Other parameters', 'idempotency_error');
    if (first) return [...first.reply, { 'idempotent-replayed': 'true' }];
    const reply = create(new URLSearchParams(body));
    if (key) keys.set(key, { body, reply });
    return reply;
  }

  function read({ pathname, searchParams }) {
    if (pathname === `/v1/payment_intents/${PAYMENT}`) {
      const expanded = [...searchParams.values()].includes('latest_charge');
      const latest_charge = expanded ? { id: 'ch_1', amount_refunded: refunded() } : 'ch_1';
      const payment = { id: PAYMENT, status: 'succeeded', amount_received: received, currency: 'usd' };
      return [200, { ...payment, customer: 'cus_1', metadata: {}, latest_charge }];
    }
    if (pathname === '/v1/refunds') {
      const newestFirst = refunds.toReversed();
      const start = newestFirst.findIndex(({ id }) => id === searchParams.get('starting_after')) + 1;
      const end = start + Number(searchParams.get('limit') ?? 10);
      return [200, { object: 'list', data: newestFirst.slice(start, end), has_more: end < refunds.length }];
    }
    const refund = refunds.find(({ id }) => pathname === `/v1/refunds/${id}`);
    return refund ? [200, refund] : failure(404, 'resource_missing', 'No such object');
  }

  function answer({ method, url, headers, body }) {
    if (failures.length) return failures.shift();
    if (headers.authorization !== `Bearer ${STRIPE_TOKEN}`)
      return failure(401, undefined, `Invalid API Key: ${headers.authorization}`);
    return method === 'POST' ? createOnce(headers['idempotency-key'], body) : read(new URL(url, 'http://stripe'));
  }

  const server = await serve((request, response) => sendJson(response, ...answer(request)));
  return {
    ...server,
    refunds,
    next,
    failNext: (status, code, type) => failures.push(failure(status, code, 'Injected', type)),
  };
}
