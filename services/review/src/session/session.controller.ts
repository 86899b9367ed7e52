import { assertFromConsole, bearerOf, Call, type CallOf, noRole, Serves, Sessions } from '@deedgate/auth';
import { Problem, sessionRoutes, type SignedIn } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { SingleSignOn } from './single-sign-on';

function signedIn(started: SignedIn | undefined, refusal: () => Problem): SignedIn {
  if (!started) throw refusal();
  return started;
}

const badToken = () => new Problem(401, 'unauthenticated', 'That is not the token of anybody under "people".');
const badLink = () =>
  new Problem(
    401,
    'unauthenticated',
    'This link has been used or has expired. "deedgate sign-in-link" prints another.',
  );

@Controller()
export class SessionController {
  private readonly sessions;
  private readonly url;
  private readonly singleSignOn;

  constructor(runtime: Runtime) {
    const { oidc, url } = runtime.config;
    this.sessions = new Sessions(runtime.config, runtime.ledger);
    this.url = url;
    this.singleSignOn = oidc && url ? new SingleSignOn(runtime, oidc, url) : undefined;
  }

  @Serves(sessionRoutes.getSignInMethods)
  methods() {
    return { oidc: this.singleSignOn !== undefined };
  }

  @Serves(sessionRoutes.signInWithToken)
  async token(@Call() { request, reply, body }: CallOf<typeof sessionRoutes.signInWithToken>) {
    assertFromConsole(request.headers, this.url);
    return signedIn(await this.sessions.startWithToken(reply, body.token), badToken);
  }

  /** Only a token makes links, or a session could renew itself for ever. */
  @Serves(sessionRoutes.createSignInLink)
  createLink(@Call() { request, reply }: CallOf<typeof sessionRoutes.createSignInLink>) {
    const code = this.sessions.linkCodeFor(bearerOf(request.headers) ?? '');
    if (!code) throw new Problem(403, 'forbidden', 'A sign-in link is made with a personal token.');
    reply.header('cache-control', 'no-store');
    return { url: `${this.url ?? `${request.protocol}://${request.host}/`}#/sign-in?code=${code}` };
  }

  @Serves(sessionRoutes.signInWithLink)
  async link(@Call() { request, reply, body }: CallOf<typeof sessionRoutes.signInWithLink>) {
    assertFromConsole(request.headers, this.url);
    return signedIn(await this.sessions.startWithLink(reply, body.code), badLink);
  }

  @Serves(sessionRoutes.startOidc)
  async startOidc(@Call() { request, reply }: CallOf<typeof sessionRoutes.startOidc>) {
    return { url: await this.singleSignOnFor(request).start(reply) };
  }

  @Serves(sessionRoutes.finishOidc)
  async finishOidc(@Call() { request, reply, body }: CallOf<typeof sessionRoutes.finishOidc>) {
    const singleSignOn = this.singleSignOnFor(request);
    const account = await singleSignOn.finish(reply, body.url);
    return signedIn(await this.sessions.startWithAccount(reply, account), () => noRole(singleSignOn.oidc));
  }

  @Serves(sessionRoutes.signOut)
  async signOut(@Call() { request, reply }: CallOf<typeof sessionRoutes.signOut>) {
    assertFromConsole(request.headers, this.url);
    await this.sessions.signOut(reply);
    return {};
  }

  private singleSignOnFor({ headers }: FastifyRequest): SingleSignOn {
    assertFromConsole(headers, this.url);
    if (!this.singleSignOn) throw new Problem(404, 'not_found', 'Single sign-on is not set up at this gate.');
    return this.singleSignOn;
  }
}
