import { Provider } from 'oidc-provider';

/** Node's own loader runs this file, since oidc-provider refuses settings that are objects of Jest's realm. */
export const createProvider = (issuer, { client, key, accounts }) =>
  new Provider(issuer, {
    clients: [structuredClone(client)],
    jwks: { keys: [{ ...key.export({ format: 'jwk' }), kid: 'test' }] },
    cookies: { keys: ['a cookie key for tests'] },
    claims: { email: ['email', 'email_verified'], profile: ['groups', 'preferred_username'] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    extraTokenClaims: (_, token) => ({ ...accounts[token.accountId] }),
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });
