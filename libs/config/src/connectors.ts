import { z } from 'zod';

const oneOrMore = (item: z.ZodString) => z.union([item.transform((only) => [only]), z.array(item).min(1)]);

const Webhook = z.strictObject({
  type: z.literal('webhook'),
  url: z.url({ protocol: /^https?$/ }),
  secret: oneOrMore(z.string().regex(/^whsec_[A-Za-z0-9+/]+={0,2}$/, 'must be "whsec_" followed by base64')),
  idempotent: z.boolean().default(false),
  /** Calls in flight at once, and tries for one effect. */
  concurrency: z.int().positive().default(64),
  max_attempts: z.int().positive().default(8),
});

/** A connector's entry, after its secrets are filled in. */
export const ConnectorConfig = z.discriminatedUnion('type', [Webhook]);
export type ConnectorConfig = z.infer<typeof ConnectorConfig>;
