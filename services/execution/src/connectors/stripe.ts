import { STRIPE_TOOLS } from '@deedgate/config';
import { durationMs, isJsonObject } from '@deedgate/contracts';
import Stripe from 'stripe';
import { z } from 'zod';
import type { Call, Outcome } from './connector';
import { retryAfter } from './exchange';
import { type Library, openLibrary } from './library';
import { done, operation } from './operations';
import type { ConfigOf, Provider } from './provider';

/** Stripe keeps a key for 24 hours. The hour to spare covers a slow call and a skewed clock. */
const KEY_LIFETIME_MS = durationMs('23h');

const Pending = z.object({ id: z.string() });

/** Nothing here may differ between attempts, or Stripe refuses the key. */
const requestOf = (args: z.infer<typeof STRIPE_TOOLS.issue_refund.input>, call: Call) => ({
  ...args,
  metadata: { deedgate_action: call.requestId },
});

const resultOf = ({ id, status, amount, currency }: Stripe.Refund) => ({ id, status, amount, currency });

function outcomeOfRefund(refund: Stripe.Refund): Outcome {
  if (refund.object !== 'refund') throw new Error('it is not a refund');
  const result = resultOf(refund);
  if (refund.status === 'succeeded') return done(result);
  if (refund.status !== 'failed' && refund.status !== 'canceled') return { kind: 'pending', result };
  return {
    kind: 'refused',
    error: `The refund ended as ${refund.status}: ${refund.failure_reason ?? 'no reason given'}`,
    result,
  };
}

const operations: Library<Stripe>['operations'] = {
  issue_refund: operation(
    STRIPE_TOOLS.issue_refund,
    (args, call) => ({
      method: 'POST',
      path: '/v1/refunds',
      headers: { 'idempotency-key': call.key },
      body: requestOf(args, call),
    }),
    async (stripe, args, call) => {
      const refund = await stripe.refunds.create(requestOf(args, call), { idempotencyKey: call.key });
      // A replay shows the refund as it first was.
      const replayed = refund.lastResponse.headers['idempotent-replayed'] === 'true';
      return outcomeOfRefund(replayed ? await stripe.refunds.retrieve(refund.id) : refund);
    },
  ),
  get_stripe_payment: operation(
    STRIPE_TOOLS.get_stripe_payment,
    ({ payment_intent }) => ({ method: 'GET', path: `/v1/payment_intents/${payment_intent}` }),
    async (stripe, { payment_intent }) => {
      const payment = await stripe.paymentIntents.retrieve(payment_intent, { expand: ['latest_charge'] });
      const { id, status, amount_received, currency, customer, metadata, latest_charge: charge } = payment;
      const amount_refunded = typeof charge === 'object' && charge ? charge.amount_refunded : 0;
      return done({
        id,
        status,
        amount_received,
        amount_refunded,
        currency,
        customer: typeof customer === 'string' ? customer : null,
        metadata,
      });
    },
  ),
  find_stripe_refund: operation(
    STRIPE_TOOLS.find_stripe_refund,
    ({ payment_intent }) => ({ method: 'GET', path: `/v1/refunds?payment_intent=${payment_intent}` }),
    async (stripe, { payment_intent, action_id }) => {
      for await (const refund of stripe.refunds.list({ payment_intent, limit: 100 })) {
        if (refund.metadata?.deedgate_action === action_id) return done({ found: true, ...resultOf(refund) });
      }
      return done({ found: false });
    },
  ),
};

const judge: Library<Stripe>['judge'] = (reply, body) => {
  if (reply.status < 400 || reply.status >= 500 || !isJsonObject(body) || !isJsonObject(body.error)) return undefined;
  const { type = null, code = null, message } = body.error;
  const error = `Stripe: HTTP ${reply.status} ${typeof message === 'string' ? message : ''}`.trim();
  // The key is or was in use, or something behind Stripe failed: a refund may exist.
  if (reply.status === 409 || reply.status === 424 || type === 'idempotency_error') return { kind: 'ambiguous', error };
  if (reply.status === 429 || code === 'rate_limit' || reply.headers['stripe-should-retry'] === 'true') {
    return { kind: 'not_sent', error, ...retryAfter(reply) };
  }
  return { kind: 'refused', error, result: { status: reply.status, code } };
};

export function openStripe(config: ConfigOf<'stripe'>): Provider {
  const { provider, attempt } = openLibrary(config, {
    operations,
    judge,
    client: (fetch) =>
      new Stripe(config.token, {
        httpClient: Stripe.createFetchHttpClient(fetch),
        maxNetworkRetries: 0,
        telemetry: false,
      }),
  });
  return {
    ...provider,
    keyLifetimeMs: KEY_LIFETIME_MS,
    async follow(_, pending, timeoutMs) {
      const { id } = Pending.parse(pending);
      // A lookup that fails says nothing of the refund, which must not then count as failed.
      let outcome: Outcome = { kind: 'pending', result: pending };
      await attempt(timeoutMs, async (stripe) => (outcome = outcomeOfRefund(await stripe.refunds.retrieve(id))));
      return outcome;
    },
  };
}
