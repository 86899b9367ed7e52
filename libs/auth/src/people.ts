import { type Config, NO_ACCOUNT, OIDC_PREFIX, type OidcConfig, type PersonConfig } from '@deedgate/config';
import { type Person, Problem } from '@deedgate/contracts';
import { z } from 'zod';

export function configuredPerson(id: string, { roles, email, oidc_id }: PersonConfig): Person {
  const aliases = [email, oidc_id === NO_ACCOUNT ? undefined : oidc_id].filter((alias) => alias !== undefined);
  return { kind: 'person', id, roles, aliases };
}

/** What the gate keeps of the identity provider's claims. */
export const Account = z.object({ name: z.string(), groups: z.array(z.string()), aliases: z.array(z.string()) });
export type Account = z.infer<typeof Account>;

const Claim = z.string().min(1).max(256);
const textsOf = (...claims: unknown[]) => claims.flatMap((claim) => Claim.safeParse(claim).data ?? []);

export function accountOf(
  claims: Record<string, unknown>,
  { person_claim, groups_claim, groups }: OidcConfig,
): Account {
  const [name] = textsOf(claims[person_claim]);
  if (name === undefined)
    throw new Problem(403, 'no_name', `The identity provider sent no "${person_claim}" claim to name you by.`);
  if (person_claim === 'email' && claims['email_verified'] !== true)
    throw new Problem(403, 'no_name', 'The identity provider has not verified your email address.');
  const memberships = [claims[groups_claim]].flat();
  return {
    name,
    groups: Object.keys(groups).filter((group) => memberships.includes(group)),
    aliases: [...new Set(textsOf(name, claims['sub'], claims['email'], claims['preferred_username']))],
  };
}

/** Only `oidc_id` makes an account a configured person. Nobody is anybody without a role. */
export function personOf({ name, groups, aliases }: Account, { people, oidc }: Config): Person | undefined {
  if (!oidc) return undefined;
  const folded = (text: string) => (oidc.person_claim === 'email' ? text.toLowerCase() : text);
  const linked = [...people].find(
    ([, { oidc_id = NO_ACCOUNT }]) => oidc_id !== NO_ACCOUNT && folded(oidc_id) === folded(name),
  );
  const known = linked && configuredPerson(...linked);
  const roles = [...new Set([...(known?.roles ?? []), ...groups.flatMap((group) => oidc.groups[group] ?? [])])];
  if (roles.length === 0) return undefined;
  const id = known?.id ?? OIDC_PREFIX + folded(name);
  return { kind: 'person', id, roles, aliases: [...(known?.aliases ?? []), ...aliases] };
}
