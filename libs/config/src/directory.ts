import type { Boundary } from '@deedgate/contracts';
import type { Identities } from './identities';
import type { OidcConfig } from './oidc';

/** The names and roles that a rulebook is checked against. It holds no secret. */
export interface Directory {
  agents: Map<string, Boundary>;
  /** How many hold each role. A role that is not here is held by nobody. */
  roles: Map<string, { people: number; services: number }>;
}

export function directoryOf({
  agents,
  people,
  reviewer_services,
  oidc,
}: Identities & { oidc?: OidcConfig }): Directory {
  const roles: Directory['roles'] = new Map();
  function hold(held: string[], kind: 'people' | 'services', count: number): void {
    for (const role of new Set(held)) {
      const holders = roles.get(role) ?? { people: 0, services: 0 };
      roles.set(role, { ...holders, [kind]: holders[kind] + count });
    }
  }
  // Every source of roles is listed here. One with no fixed number of members, such as an OIDC group, counts Infinity.
  for (const person of people.values()) hold(person.roles, 'people', 1);
  for (const given of Object.values(oidc?.groups ?? {})) hold(given, 'people', Infinity);
  for (const service of reviewer_services.values()) hold(service.roles, 'services', 1);
  return { agents: new Map(Array.from(agents, ([name, { boundary }]) => [name, boundary])), roles };
}
