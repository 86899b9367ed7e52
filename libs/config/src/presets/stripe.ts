import { z } from 'zod';
import type { Preset } from './preset';

// A charge's id is not taken: a second name for one payment would slip past the check for repeats.
const Payment = z.strictObject({
  payment_intent: z
    .string()
    .max(255)
    .regex(/^pi_\w+$/, 'must be a PaymentIntent’s id, which starts with pi_'),
});

const payment = { payment_intent: 'args.payment_intent' };
const resource = "'stripe:' + args.payment_intent";

export const STRIPE_TOOLS = {
  get_stripe_payment: {
    description: 'Read a Stripe payment: its amount, currency and customer, and how much has been refunded.',
    risk: 'internal-read',
    input: Payment,
    resource,
  },
  issue_refund: {
    description: 'Refund all or part of a Stripe payment. It cannot be taken back.',
    risk: 'privileged',
    reversibility: 'irreversible',
    input: Payment.extend({
      amount: z.int().positive().describe('In the smallest unit of the payment’s currency: 1050 is $10.50'),
      // "fraudulent" is left out, as it also blocks the customer's card and email.
      reason: z.enum(['duplicate', 'requested_by_customer']).optional(),
    }),
    resource,
    summary: "'Refund ' + string(args.amount) + ' (in cents, or the smallest unit) of ' + args.payment_intent",
    timeout: '30s',
    observe: { tool: 'get_stripe_payment', args: payment, watch: ['amount_refunded'] },
    verify: {
      tool: 'find_stripe_refund',
      args: { ...payment, action_id: 'action_id' },
      when: "result.found && result.status == 'succeeded'",
    },
  },
  find_stripe_refund: {
    description: 'Find the Stripe refund that an action made.',
    risk: 'internal-read',
    input: Payment.extend({ action_id: z.string().min(1).max(128) }),
    resource,
    timeout: '30s',
  },
} satisfies Record<string, Preset>;
