import { AUDITOR, OPERATOR } from '@deedgate/contracts';
import { z } from 'zod';
import type { Identities } from './identities';
import { label, type Problems } from './problems';

/** Starts the id of each person whom only the identity provider knows. */
export const OIDC_PREFIX = 'oidc:';
/** The `oidc_id` of a person who has no account at the provider. */
export const NO_ACCOUNT = 'none';

const Text = z.string().trim().min(1);
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1])$/;

const Address = z.url({ protocol: /^https?$/, abort: true }).refine((url) => {
  const { username, password, search, hash } = new URL(url);
  return !(username || password || search || hash);
}, 'must have no user name, query or fragment');

/** Where people reach the gate. It ends with a slash. */
export const PublicUrl = Address.transform((url) => new URL(url).href.replace(/\/?$/, '/')).optional();

export const OidcConfig = z
  .strictObject({
    issuer: Address.refine(
      (url) => new URL(url).protocol === 'https:' || LOOPBACK.test(new URL(url).hostname),
      'must be an https address',
    ),
    client_id: Text,
    client_secret: Text.optional(),
    scopes: z.array(Text).default(['email', 'profile']),
    /** Set, it admits the issuer's JWTs for this audience to the API. */
    audience: Text.optional(),
    person_claim: Text.default('sub'),
    groups_claim: Text.default('groups'),
    /** The roles that each group gives. */
    groups: z.record(Text, z.array(Text.max(128)).min(1)).default({}),
  })
  .refine(({ audience, client_id }) => audience !== client_id, {
    path: ['audience'],
    message: 'must differ from client_id, or an ID token would pass for an access token',
  })
  .optional();
export type OidcConfig = NonNullable<z.infer<typeof OidcConfig>>;

const isReviewRole = (role: string) => role !== AUDITOR && role !== OPERATOR;

/** Sees to it that each human has one name, and each name one human. */
export function checkNames(
  { people, reviewer_services }: Identities,
  oidc: OidcConfig | undefined,
  problems: Problems,
) {
  for (const [section, entries] of Object.entries({ people, reviewer_services })) {
    for (const name of entries.keys()) {
      if (name.startsWith(OIDC_PREFIX))
        problems.add([section, name], `Names that start with "${OIDC_PREFIX}" are kept for single sign-on.`, 'key');
    }
  }
  const groupsReview = Object.values(oidc?.groups ?? {}).some((roles) => roles.some(isReviewRole));
  const owners = new Map<string, string>();
  for (const [name, person] of people) {
    const path = ['people', name];
    for (const key of ['oidc_id', 'slack_user'] as const) {
      const value = person[key];
      if (value === undefined || value === NO_ACCOUNT) continue;
      const first = owners.get(`${key} ${value}`);
      if (first) problems.add([...path, key], `${label(path)} has the same ${key} as people.${first}.`);
      else owners.set(`${key} ${value}`, name);
    }
    const isUnsaid = person.oidc_id === undefined && !problems.isUnreadable([...path, 'oidc_id']);
    if (groupsReview && isUnsaid && person.roles.some(isReviewRole)) {
      problems.addMissing(
        [...path, 'oidc_id'],
        `${label(path)} could vote again under another name by single sign-on. Add "oidc_id:" with their ` +
          `"${oidc?.person_claim}" at the provider, or "oidc_id: ${NO_ACCOUNT}" if they have no account there.`,
      );
    }
  }
}
