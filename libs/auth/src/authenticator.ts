import type { Config } from '@deedgate/config';
import { type Caller, personHolds, type Principal } from '@deedgate/contracts';
import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { configuredPerson } from './people';

/** Another way to recognise a caller, such as a session cookie or a JWT. It gives nothing where it does not apply. */
export type Recogniser = (given: { headers: IncomingHttpHeaders; bearer?: string }) => Promise<Principal | undefined>;

export const bearerOf = (headers: IncomingHttpHeaders) => /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];

export class Authenticator {
  /** Looking up the hash, and not the token, leaves timing nothing to reveal. */
  private readonly byTokenHash = new Map<string, Principal>();

  constructor(
    config: Config,
    private readonly recognisers: Recogniser[] = [],
  ) {
    const add = (hashes: string[], principal: Principal) =>
      hashes.forEach((each) => this.byTokenHash.set(each, principal));
    for (const [id, { boundary, user, token_hashes }] of config.agents)
      add(token_hashes, { kind: 'agent', id, boundary, user });
    for (const [id, person] of config.people) add(person.token_hashes, configuredPerson(id, person));
    for (const [id, { roles, token_hashes }] of config.reviewer_services)
      add(token_hashes, { kind: 'service', id, roles });
  }

  ownerOf(token: string): Principal | undefined {
    return this.byTokenHash.get(hash('sha256', token));
  }

  async identify(headers: IncomingHttpHeaders): Promise<Principal | undefined> {
    const bearer = bearerOf(headers);
    let principal = bearer === undefined ? undefined : this.ownerOf(bearer);
    for (const recognise of this.recognisers) principal ??= await recognise({ headers, bearer });
    return principal;
  }
}

export function isCaller(principal: Principal, caller: Caller): boolean {
  switch (caller) {
    case 'anyone':
      return true;
    case 'agent':
    case 'person':
      return principal.kind === caller;
    case 'reviewer':
      return principal.kind !== 'agent';
    case 'auditor':
    case 'operator':
      return personHolds(principal, caller);
  }
}
