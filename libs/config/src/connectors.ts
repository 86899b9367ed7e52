import { Duration, isJsonObject, Json } from '@deedgate/contracts';
import { z } from 'zod';
import { oneOrMore } from './fields';

const Text = z.string().min(1);
const Token = z.string().regex(/^[!-~]+$/, 'must be one word of printable ASCII');

const HttpUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold a user name or password');

const HeaderName = z.string().regex(/^[\w.-]+$/, 'must be a header name');
const Headers = z.record(HeaderName, z.string().regex(/^[ -~]*$/, 'must be one line of printable ASCII'));

/** Calls in flight at once, and tries for one effect. */
const pace = (concurrency: number, attempts: number) => ({
  concurrency: z.int().positive().default(concurrency),
  max_attempts: z.int().positive().default(attempts),
  /** No attempt at an effect starts later than this after its first. */
  retry_budget: Duration.default('15m'),
});

/** For how long a receiver that removes duplicates remembers a key. */
const KeyLifetime = Duration.default('24h');

export const WebhookTarget = z.strictObject({
  url: HttpUrl,
  secret: oneOrMore(z.string().regex(/^whsec_[A-Za-z0-9+/]+={0,2}$/, 'must be "whsec_" followed by base64')),
});

const Webhook = z.strictObject({
  type: z.literal('webhook'),
  ...WebhookTarget.shape,
  idempotent: z.boolean().default(false),
  key_lifetime: KeyLifetime,
  ...pace(64, 8),
});

/** YAML reads a bare `{id}` as `{id: null}`. */
function hasBarePlaceholder(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const items = Object.values(value);
  return (isJsonObject(value) && items.length === 1 && items[0] === null) || items.some(hasBarePlaceholder);
}

const QUOTE = 'put a placeholder in quotes, as in "{id}"';

const HttpOperation = z.strictObject({
  method: z
    .string()
    .toUpperCase()
    .pipe(z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'])),
  path: z
    .string()
    .regex(/^\/(?:[\w.~!$&'()*+,;=:@%/-]|\{[\w-]+\})*$/, 'must be a URL path such as /orders/{id}, with no query'),
  query: z.record(Text, z.union([z.string(), z.number(), z.boolean()], `must be one value; ${QUOTE}`)).default({}),
  /** A template, or `remaining` for the arguments that the path and query do not use. */
  body: Json.refine((body) => !hasBarePlaceholder(body), QUOTE).optional(),
  encoding: z.enum(['json', 'form']).default('json'),
});

const Http = z.strictObject({
  type: z.literal('http'),
  url: HttpUrl,
  headers: Headers.default({}),
  idempotency_header: HeaderName.optional(),
  key_lifetime: KeyLifetime,
  operations: z.record(Text, HttpOperation),
  ...pace(16, 5),
});

export const SmtpRelay = z
  .strictObject({
    host: Text,
    port: z.coerce.number().int().min(1).max(65_535).default(587),
    /** Left out: `implicit` on port 465, `none` on loopback, and `starttls` elsewhere. */
    tls: z.enum(['starttls', 'implicit', 'none']).optional(),
    /** The certificate to trust, in PEM, for a relay with a private authority. */
    ca: Text.optional(),
    user: Text.optional(),
    password: Text.optional(),
    from: z
      .string()
      .regex(/^(?:[^<>\r\n]*<[^\s<>@]+@[\w.-]+>|[^\s<>@]+@[\w.-]+)$/, 'must be an address, or Name <address>'),
  })
  .refine(({ user, password }) => !user === !password, 'needs both "user" and "password", or neither');

const Smtp = SmtpRelay.safeExtend({ type: z.literal('smtp'), ...pace(4, 5) });

export const SlackApp = z.strictObject({ token: Token, url: HttpUrl.default('https://slack.com/api/') });

const Slack = z.strictObject({ type: z.literal('slack'), ...SlackApp.shape, ...pace(2, 8) });

const Github = z.strictObject({
  type: z.literal('github'),
  token: Token,
  url: HttpUrl.default('https://api.github.com'),
  // GitHub asks that requests be sent one at a time.
  ...pace(1, 5),
});

const Stripe = z.strictObject({
  type: z.literal('stripe'),
  token: Token,
  url: HttpUrl.refine((url) => new URL(url).pathname === '/', 'must have no path').default('https://api.stripe.com'),
  ...pace(8, 8),
});

const Mcp = z
  .strictObject({
    type: z.literal('mcp'),
    command: Text.optional(),
    args: z.array(z.union([z.string(), z.number().transform(String)])).optional(),
    env: z.record(Text, z.union([z.string(), z.number().transform(String), z.boolean().transform(String)])).optional(),
    cwd: Text.optional(),
    url: HttpUrl.optional(),
    headers: Headers.optional(),
    ...pace(16, 5),
  })
  .refine(
    ({ command, args, env, cwd, url, headers }) => (url ? !(command ?? args ?? env ?? cwd) : command && !headers),
    'needs either "command" (with args, env and cwd) or "url" (with headers)',
  );

/** A connector's entry, after its secrets are filled in. */
export const ConnectorConfig = z.discriminatedUnion('type', [Webhook, Http, Mcp, Smtp, Slack, Github, Stripe]);
export type ConnectorConfig = z.infer<typeof ConnectorConfig>;
