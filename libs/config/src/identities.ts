import { createHash } from 'node:crypto';
import { Boundary } from '@deedgate/contracts';
import { z } from 'zod';
import { oneOrMore } from './fields';
import { label, type Path, type Problems } from './problems';
import { PublicKey } from './public-key';

const Name = z.string().min(1).max(128);
const Roles = z.array(Name);
const Token = z
  .string()
  .trim()
  .min(1)
  .transform((token) => createHash('sha256').update(token).digest('hex'));
const TokenHash = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\da-f]{64}$/i, 'must be the SHA-256 of the token, as 64 hexadecimal digits');

const tokens = { token: oneOrMore(Token).default([]), token_sha256: oneOrMore(TokenHash).default([]) };
const credentials = { ...tokens, public_key: oneOrMore(PublicKey).default([]) };
export const CREDENTIAL_KEYS = Object.keys(credentials);

const named = <S extends z.ZodType>(entry: S) => z.record(Name, entry).default({});
export const Agents = named(z.strictObject({ boundary: Boundary, user: z.string().min(1).optional(), ...credentials }));
export const People = named(
  z.strictObject({
    roles: Roles.default([]),
    email: z.email({ pattern: z.regexes.html5Email }).optional(),
    slack_user: Name.optional(),
    oidc_id: z.string().min(1).optional(),
    ...tokens,
  }),
);
export const ReviewerServices = named(z.strictObject({ roles: Roles.min(1), ...credentials }));

/** Lower-case hex SHA-256 of each token. Empty in a process that authenticates nobody. */
interface Tokens {
  token_hashes: string[];
}
/** Ed25519 keys as SPKI PEM. */
interface Keys {
  public_keys: string[];
}
interface AgentConfig extends Tokens, Keys {
  boundary: Boundary;
  user?: string;
}
export interface PersonConfig extends Tokens {
  roles: string[];
  email?: string;
  slack_user?: string;
  /** Their value of the identity provider's `person_claim`. */
  oidc_id?: string;
}
interface ReviewerServiceConfig extends Tokens, Keys {
  roles: string[];
}

export interface Identities {
  agents: Map<string, AgentConfig>;
  people: Map<string, PersonConfig>;
  reviewer_services: Map<string, ReviewerServiceConfig>;
}

interface Sections {
  agents?: z.infer<typeof Agents>;
  people?: z.infer<typeof People>;
  reviewer_services?: z.infer<typeof ReviewerServices>;
}

/** Also reports a credential that two identities share, since the log could not tell them apart. */
export function identitiesOf(sections: Sections, authenticates: boolean, problems: Problems): Identities {
  const owners = new Map<string, string>();
  function claim(values: string[], owner: Path, key: string): string[] {
    for (const [index, value] of values.entries()) {
      const first = owners.get(value) ?? label(owner);
      owners.set(value, first);
      if (first === label(owner)) continue;
      const what = key === 'public_key' ? 'public key' : 'token';
      problems.add([...owner, key, index], `${label(owner)} has the same ${what} as ${first}. Give each its own.`);
    }
    return authenticates ? values : [];
  }
  function withHashes<E extends { token: string[]; token_sha256: string[] }>(entry: E, path: Path) {
    const { token, token_sha256, ...rest } = entry;
    const hashes = [...claim(token, path, 'token'), ...claim(token_sha256, path, 'token_sha256')];
    return { ...rest, token_hashes: [...new Set(hashes)] };
  }
  function withKeys<E extends { public_key: string[] }>({ public_key, ...rest }: E, path: Path) {
    return { ...rest, public_keys: claim(public_key, path, 'public_key') };
  }
  const mapOf = <E, T>(section: string, entries: Record<string, E> = {}, convert: (entry: E, path: Path) => T) =>
    new Map(Object.entries(entries).map(([name, entry]) => [name, convert(entry, [section, name])]));
  return {
    agents: mapOf('agents', sections.agents, (entry, path) => withKeys(withHashes(entry, path), path)),
    people: mapOf('people', sections.people, withHashes),
    reviewer_services: mapOf('reviewer_services', sections.reviewer_services, (entry, path) =>
      withKeys(withHashes(entry, path), path),
    ),
  };
}
