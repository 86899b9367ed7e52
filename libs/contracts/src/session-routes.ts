import { z } from 'zod';
import { Me } from './api';
import type { Route } from './routes';

/** No other site's page can send this header. Within a session, its value is that session's secret. */
export const CONSOLE_HEADER = 'Deedgate-Console';

export const SignedIn = Me.extend({
  secret: z.string().describe(`The session's cookie counts only with this as the value of ${CONSOLE_HEADER}`),
});
export type SignedIn = z.infer<typeof SignedIn>;

const Secret = z.string().trim().min(1).max(8192);
const signIn = { method: 'POST', service: 'review', who: ['anyone'], reply: SignedIn } as const;

/** How a person's browser gets and gives up its session cookie. */
export const sessionRoutes = {
  getSignInMethods: {
    method: 'GET',
    path: '/auth/methods',
    service: 'review',
    who: ['anyone'],
    summary: 'Say whether single sign-on is set up',
    reply: z.object({ oidc: z.boolean() }),
  },
  signInWithToken: {
    ...signIn,
    path: '/auth/token',
    summary: 'Sign in with a personal token',
    body: z.strictObject({ token: Secret }),
  },
  createSignInLink: {
    ...signIn,
    path: '/auth/links',
    who: ['person'],
    summary: 'Make a link that signs the caller in to the console once',
    reply: z.object({ url: z.string() }),
  },
  signInWithLink: {
    ...signIn,
    path: '/auth/link',
    summary: 'Sign in with the code of a one-time link',
    body: z.strictObject({ code: Secret }),
  },
  startOidc: {
    ...signIn,
    path: '/auth/oidc/start',
    summary: "Get the address of the identity provider's sign-in page",
    reply: z.object({ url: z.string() }),
  },
  finishOidc: {
    ...signIn,
    path: '/auth/oidc/finish',
    summary: 'Sign in with the address that the identity provider returned to',
    body: z.strictObject({ url: z.url().max(8192) }),
  },
  signOut: {
    ...signIn,
    path: '/auth/sign-out',
    summary: 'End the session',
    reply: z.object({}),
  },
} as const satisfies Record<string, Route>;

const file = { method: 'GET', service: 'review', who: ['anyone'], reply: z.string() } as const;

export const consoleRoutes = {
  getConsole: { ...file, path: '/', summary: "Get the console's page", produces: 'text/html' },
  getConsoleAsset: { ...file, path: '/assets/:id', summary: "Get one of the console's files", produces: '*/*' },
} as const satisfies Record<string, Route>;
