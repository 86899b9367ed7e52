import { type Account, accountOf, Cookie, discoveryOf, Tickets } from '@deedgate/auth';
import type { OidcConfig } from '@deedgate/config';
import { Problem } from '@deedgate/contracts';
import type { Runtime } from '@deedgate/runtime';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';

const FLOW_MS = 10 * 60_000;
const Flow = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });

/** OpenID Connect's code flow. What it must remember lies in a cookie, so any replica can finish it. */
export class SingleSignOn {
  private readonly cookie;
  private readonly flows;
  private readonly discover;

  constructor(
    private readonly runtime: Runtime,
    readonly oidc: OidcConfig,
    private readonly redirectUri: string,
  ) {
    this.cookie = new Cookie('deedgate_sign_in', redirectUri);
    this.flows = new Tickets(runtime.ledger, 'oidc', Flow, FLOW_MS);
    this.discover = discoveryOf(oidc);
  }

  async start(reply: FastifyReply): Promise<string> {
    const client = await import('openid-client');
    const flow = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const url = client.buildAuthorizationUrl(await this.provider(), {
      redirect_uri: this.redirectUri,
      scope: [...new Set(['openid', ...this.oidc.scopes])].join(' '),
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: 'S256',
    });
    this.cookie.set(reply, this.flows.issue(flow), FLOW_MS);
    return url.href;
  }

  async finish(reply: FastifyReply, returnedTo: string): Promise<Account> {
    const flow = this.flows.read(this.cookie.read(reply.request.headers));
    const callback = new URL(new URL(returnedTo).search, this.redirectUri);
    if (!flow || callback.searchParams.get('state') !== flow.state) {
      const detail = `This sign-in took too long, or did not begin in this browser. Start again at ${this.redirectUri}`;
      throw new Problem(401, 'sign_in_failed', detail);
    }
    this.cookie.clear(reply);
    const provider = await this.provider();
    const claims = await this.claimsFrom(provider, callback, flow).catch((error: unknown) => {
      // The library's errors carry the provider's whole reply, tokens included, so only these words are kept.
      const { message, error: code } = Failure.parse(error);
      const cause = code ?? message;
      this.runtime.log.warn({ cause }, 'A single sign-on failed');
      throw new Problem(401, 'sign_in_failed', `The identity provider did not sign you in (${cause}).`);
    });
    return accountOf(claims, this.oidc);
  }

  private async claimsFrom(provider: Provider, callback: URL, flow: z.infer<typeof Flow>) {
    const client = await import('openid-client');
    const checks = { pkceCodeVerifier: flow.verifier, expectedState: flow.state, expectedNonce: flow.nonce };
    const tokens = await client.authorizationCodeGrant(provider, callback, checks);
    const claims = tokens.claims();
    if (!claims) throw new Error('it sent no ID token');
    const isComplete = [this.oidc.person_claim, this.oidc.groups_claim].every((claim) => claim in claims);
    if (isComplete || !provider.serverMetadata().userinfo_endpoint) return claims;
    return { ...(await client.fetchUserInfo(provider, tokens.access_token, claims.sub)), ...claims };
  }

  private provider(): Promise<Provider> {
    return this.discover().catch((error: unknown) => {
      const { message } = Failure.parse(error);
      throw new Problem(503, 'provider_unavailable', `${this.oidc.issuer} gave no OpenID configuration (${message}).`);
    });
  }
}

type Provider = Awaited<ReturnType<ReturnType<typeof discoveryOf>>>;

/** An OAuth error code is kept only if it is a plain word, since it can come from the address bar. */
const Failure = z.object({
  message: z.string(),
  error: z
    .string()
    .regex(/^\w{1,64}$/)
    .optional()
    .catch(undefined),
});
