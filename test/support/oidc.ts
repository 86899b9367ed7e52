import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const API_AUDIENCE = 'https://deedgate.test/api';
const CLIENT = { client_id: 'deedgate', client_secret: 'a client secret for tests' };

/** Keyed by `sub`. */
const ACCOUNTS = {
  dana: { email: 'dana@example.com', email_verified: true, groups: ['support', 'everyone'] },
  eli: { email: 'eli@example.com', email_verified: true, groups: ['support'] },
  guest: { email: 'guest@example.com', email_verified: true, groups: ['everyone'] },
};

const LOGIN_PAGE = `<!doctype html><html lang="en"><title>Identity provider</title>
<form method="post"><label>Account <input name="login" autofocus></label><button>Log in</button></form></html>`;

/** The provider's own login page loads a web font, so this one takes its place. It asks for no password. */
async function interact(provider, request, response) {
  if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
  const accountId = new URLSearchParams(await text(request)).get('login');
  if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

/** Does at the provider what a person does in a browser, and gives the address that it then returns to. */
async function logIn(issuer, url, login) {
  const cookies = new Map();
  while (url.startsWith(issuer)) {
    const form = url.includes('/interaction/') && { method: 'POST', body: new URLSearchParams({ login }) };
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(url, { headers, redirect: 'manual', ...form });
    const page = await response.text();
    if (!response.headers.has('location')) throw new Error(`The provider stopped at ${url}: ${page}`);
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
    url = new URL(response.headers.get('location'), url).href;
  }
  return url;
}

/**
 * A real OpenID provider (oidc-provider) on loopback, for a gate that people reach at `gateUrl`. In a browser, type an
 * account's name into "Account" and press "Log in". `dana` and `eli` are support leads, and `guest` has no role.
 *
 *     const port = await freePort();
 *     const provider = await startOidc(`http://127.0.0.1:${port}`);
 *     const gate = await startTestGate(provider.configure, { port });
 */
export async function startOidc(gateUrl) {
  const { createProvider } = await nativeImport('./oidc-provider.mjs');
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const accounts = structuredClone(ACCOUNTS);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const client = { ...CLIENT, redirect_uris: [new URL(gateUrl).href] };
  const provider = createProvider(issuer, { client, key: privateKey, accounts });
  const serve = provider.callback();
  server.on('request', (request, response) =>
    request.url.startsWith('/interaction/')
      ? interact(provider, request, response).catch((error) => response.writeHead(500).end(String(error)))
      : serve(request, response),
  );

  return {
    issuer,
    accounts,
    privateKey,
    /** Adds single sign-on to a gate's configuration. */
    configure(config) {
      config.url = gateUrl;
      config.oidc = { issuer, ...CLIENT, audience: API_AUDIENCE, groups: { support: ['support-lead'] } };
      for (const person of Object.values(config.people)) person.oidc_id ??= 'none';
    },
    logIn: (url, login) => logIn(issuer, url, login),
    /** A JWT access token as the provider issues it. */
    async accessToken(accountId, audience = API_AUDIENCE) {
      const client = await provider.Client.find(CLIENT.client_id);
      const resourceServer = new provider.ResourceServer(audience, { audience, scope: '', accessTokenFormat: 'jwt' });
      return new provider.AccessToken({ accountId, client, resourceServer }).save();
    },
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}
