import { Duration } from '@deedgate/contracts';
import { z } from 'zod';

const oneOrMore = (item: z.ZodString) => z.union([item.transform((only) => [only]), z.array(item).min(1)]);

const HttpUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold a user name or password');

/** Calls in flight at once, and tries for one effect. */
const pace = (concurrency: number, attempts: number) => ({
  concurrency: z.int().positive().default(concurrency),
  max_attempts: z.int().positive().default(attempts),
});

const Webhook = z.strictObject({
  type: z.literal('webhook'),
  url: HttpUrl,
  secret: oneOrMore(z.string().regex(/^whsec_[A-Za-z0-9+/]+={0,2}$/, 'must be "whsec_" followed by base64')),
  idempotent: z.boolean().default(false),
  /** For how long an idempotent receiver remembers a key. */
  key_lifetime: Duration.default('24h'),
  ...pace(64, 8),
});

/** A connector's entry, after its secrets are filled in. */
export const ConnectorConfig = z.discriminatedUnion('type', [Webhook]);
export type ConnectorConfig = z.infer<typeof ConnectorConfig>;
