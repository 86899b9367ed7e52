import type { Config, OidcConfig } from '@deedgate/config';
import { onceItWorks, Problem } from '@deedgate/contracts';
import type { JWTVerifyGetKey } from 'jose';
import type { Configuration } from 'openid-client';
import type { Recogniser } from './authenticator';
import { accountOf, personOf } from './people';

const TIMEOUT_SECONDS = 10;
const CLOCK_TOLERANCE_SECONDS = 30;
const ALGORITHMS = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
  'Ed25519',
];
const JWT = /^eyJ[\w-]+\.[\w-]+\.[\w-]+$/;

/** Asks at first use, so that the gate starts while its provider is down. */
export const discoveryOf = ({ issuer, client_id, client_secret }: OidcConfig): (() => Promise<Configuration>) =>
  onceItWorks(async () => {
    const client = await import('openid-client');
    const url = new URL(issuer);
    // The configuration admits http only on loopback.
    const execute = url.protocol === 'http:' ? [client.allowInsecureRequests] : [];
    const authentication = client_secret ? client.ClientSecretBasic(client_secret) : client.None();
    return client.discovery(url, client_id, {}, authentication, { execute, timeout: TIMEOUT_SECONDS });
  });

/** Admits the issuer's access tokens, if an audience is configured. */
export function jwtRecognisers(config: Config, now: () => number): Recogniser[] {
  const { oidc } = config;
  if (!oidc?.audience) return [];
  const discover = discoveryOf(oidc);
  const signer = onceItWorks(async (): Promise<{ issuer: string; keys: JWTVerifyGetKey }> => {
    const { issuer, jwks_uri } = (await discover()).serverMetadata();
    if (!jwks_uri) throw new Error(`${issuer} publishes no keys`);
    return { issuer, keys: (await import('jose')).createRemoteJWKSet(new URL(jwks_uri)) };
  });

  const recognise: Recogniser = async ({ bearer }) => {
    if (bearer === undefined || !JWT.test(bearer)) return undefined;
    const { errors, jwtVerify } = await import('jose');
    const { issuer, keys } = await signer();
    const { payload } = await jwtVerify(bearer, keys, {
      issuer,
      audience: oidc.audience,
      algorithms: ALGORITHMS,
      requiredClaims: ['exp', 'sub'],
      currentDate: new Date(now()),
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((error: unknown) => {
      // jose gives its generic code when the provider's keys cannot be fetched.
      const isTokenAtFault =
        error instanceof errors.JOSEError && !/^ERR_(JOSE_GENERIC|JWKS_TIMEOUT|JWKS_INVALID)$/.test(error.code);
      throw isTokenAtFault ? new Problem(401, 'unauthenticated', `This JWT is not valid: ${error.message}.`) : error;
    });
    // RFC 9068: a client that acts for nobody is its own subject.
    if ([payload['client_id'], payload['azp'], payload['cid']].includes(payload.sub))
      throw new Problem(403, 'not_a_person', 'This JWT was issued to a program. Register it under reviewer_services.');
    const person = personOf(accountOf(payload, oidc), config);
    if (!person) throw noRole(oidc);
    return person;
  };
  return [recognise];
}

export const noRole = ({ groups_claim }: OidcConfig) =>
  new Problem(403, 'no_role', `No group in your "${groups_claim}" claim gives a role at this gate.`);
