import type { Config } from '@deedgate/config';
import { actorOf, type Person, SessionFact, type SignedIn } from '@deedgate/contracts';
import { lastEventKind, type Ledger } from '@deedgate/ledger';
import type { FastifyReply } from 'fastify';
import { hash, randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import type { Recogniser } from './authenticator';
import { assertFromConsole, consoleHeaderOf, Cookie } from './browser';
import { Account, configuredPerson, personOf } from './people';
import { isSameSecret } from './signatures';
import { Tickets } from './tickets';

const SESSION_MS = 8 * 3_600_000;
const LINK_MS = 10 * 60_000;

/** `proof` is a keyed hash that ties the session to the token, or the issuer, that began it. */
const Session = z.object({ id: z.string(), proof: z.string(), who: z.union([z.string(), Account]) });
type Session = z.infer<typeof Session>;

const SESSION = lastEventKind(SessionFact);
const streamOf = ({ id }: Session) => `session-${id}`;

/** Browser sessions. Every process with the same log and configuration agrees on them. */
export class Sessions {
  private readonly cookie;
  private readonly sessions;
  private readonly links;

  constructor(
    private readonly config: Config,
    private readonly ledger: Ledger,
  ) {
    this.cookie = new Cookie('deedgate_session', config.url);
    this.sessions = new Tickets(ledger, 'session', Session, SESSION_MS);
    this.links = new Tickets(ledger, 'link', Session, LINK_MS);
  }

  readonly recognise: Recogniser = async ({ headers }) => {
    if (headers.authorization !== undefined || this.cookie.read(headers) === undefined) return undefined;
    assertFromConsole(headers, this.config.url);
    const session = this.sessionIn(headers);
    if (!session) return undefined;
    const last = await this.ledger.load(SESSION, streamOf(session));
    return last?.type === 'session.ended' ? undefined : this.personIn(session);
  };

  startWithToken(reply: FastifyReply, token: string): Promise<SignedIn | undefined> {
    return this.start(reply, this.sessionFor(token));
  }

  startWithAccount(reply: FastifyReply, account: Account): Promise<SignedIn | undefined> {
    return this.start(reply, this.newSession(account, this.issuer()));
  }

  /** The code of a link that signs in the owner of this personal token. */
  linkCodeFor(token: string): string | undefined {
    const session = this.sessionFor(token);
    return session && this.links.issue(session);
  }

  async startWithLink(reply: FastifyReply, code: string): Promise<SignedIn | undefined> {
    const session = this.links.read(code);
    const person = session && this.personIn(session);
    if (!person) return undefined;
    let isFirstUse = false;
    await this.ledger.update(SESSION, streamOf(session), { actor: actorOf(person) }, (last) => {
      isFirstUse = !last;
      return last ? [] : [{ type: 'session.link_used', data: {} }];
    });
    return isFirstUse ? this.start(reply, session) : undefined;
  }

  async signOut(reply: FastifyReply): Promise<void> {
    await this.end(reply.request.headers);
    this.cookie.clear(reply);
  }

  private async start(reply: FastifyReply, session?: Session): Promise<SignedIn | undefined> {
    const person = session && this.personIn(session);
    if (!person) return undefined;
    // The browser is about to lose its earlier cookie, and with it the means to sign that session out.
    await this.end(reply.request.headers);
    this.cookie.set(reply, this.sessions.issue(session), SESSION_MS);
    return { id: person.id, kind: person.kind, roles: [...person.roles], secret: this.secretOf(session) };
  }

  private async end(headers: IncomingHttpHeaders): Promise<void> {
    const session = this.sessionIn(headers);
    if (!session) return;
    const person = this.personIn(session);
    await this.ledger.update(SESSION, streamOf(session), { actor: person ? actorOf(person) : 'review' }, (last) =>
      last?.type === 'session.ended' ? [] : [{ type: 'session.ended', data: {} }],
    );
  }

  /** A browser sends its cookie to every port of the host, but gives the secret only to the console's own origin. */
  private sessionIn(headers: IncomingHttpHeaders): Session | undefined {
    const session = this.sessions.read(this.cookie.read(headers));
    return session && isSameSecret(consoleHeaderOf(headers) ?? '', this.secretOf(session)) ? session : undefined;
  }

  private secretOf({ id }: Session): string {
    return this.ledger.names.hash('session-secret', id);
  }

  private sessionFor(token: string): Session | undefined {
    const tokenHash = hash('sha256', token);
    const [name] = [...this.config.people].find(([, { token_hashes }]) => token_hashes.includes(tokenHash)) ?? [];
    return name === undefined ? undefined : this.newSession(name, tokenHash);
  }

  private newSession(who: Session['who'], source: string): Session {
    const id = randomBytes(16).toString('hex');
    return { id, who, proof: this.ledger.names.hash('session', id, source) };
  }

  private personIn({ id, who, proof }: Session): Person | undefined {
    const began = (source: string) => proof === this.ledger.names.hash('session', id, source);
    if (typeof who !== 'string') return began(this.issuer()) ? personOf(who, this.config) : undefined;
    const entry = this.config.people.get(who);
    return entry?.token_hashes.some(began) ? configuredPerson(who, entry) : undefined;
  }

  private issuer(): string {
    return JSON.stringify([this.config.oidc?.issuer, this.config.oidc?.person_claim]);
  }
}
