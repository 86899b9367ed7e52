import { routes } from '@deedgate/contracts';
import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { generateKeyPairSync } from 'node:crypto';
import { unique } from '../support/callers';
import { startTestGate } from '../support/gate';
import { startOidc } from '../support/oidc';
import { freePort } from '../support/process';
import { browserAt } from './browser';

let gate, provider;

function configure(config) {
  provider.configure(config);
  config.people.lead.oidc_id = 'u-lead';
  config.tools.refund.review.quorum = 2;
}

beforeAll(async () => {
  const port = await freePort();
  provider = await startOidc(`http://127.0.0.1:${port}`);
  Object.assign(provider.accounts, {
    'u-lead': { groups: [] },
    treasurer: { email: 'treasurer@example.com', preferred_username: 'treasurer', groups: ['support'] },
  });
  gate = await startTestGate(configure, { port });
});
afterAll(() => Promise.all([gate?.close(), provider?.close()]));

const returnFor = async (browser, login) => provider.logIn((await browser.post('/auth/oidc/start')).url, login);

async function signIn(login) {
  const browser = browserAt(gate);
  const reply = await browser.post('/auth/oidc/finish', { url: await returnFor(browser, login) });
  return { ...browser, reply };
}

const approve = (browser, { id, digest }, headers) =>
  browser.post(`/v1/reviews/${id}?wait=30`, { decision: 'approved', digest }, headers);
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const meWith = (token) => browserAt(gate).get('/v1/me', bearer(token));

describe('in a browser', () => {
  test('groups give roles, and the person approves', async () => {
    expect(await gate.get(undefined, '/auth/methods')).toEqual({ oidc: true });
    const dana = await signIn('dana');
    expect(dana.reply).toMatchObject({ id: 'oidc:dana', kind: 'person', roles: ['support-lead'] });
    const done = await approve(dana, await gate.submit('post_note', { text: unique() }));
    expect(done).toMatchObject({ status: 'succeeded', reviews: [{ reviewer_id: 'oidc:dana' }] });
  });

  test('someone in no mapped group, or who cancels, is told why and gets no session', async () => {
    const [guest, cancelled] = [await signIn('guest'), await signIn('')];
    expect(guest.reply).toMatchObject({ status: 403, code: 'no_role' });
    expect(cancelled.reply).toMatchObject({ status: 401, detail: expect.stringContaining('access_denied') });
    expect([guest.cookies.size, cancelled.cookies.size]).toEqual([0, 0]);
  });

  test('a sign-in finishes once, and only in the browser that began it', async () => {
    const [began, other] = [browserAt(gate), browserAt(gate)];
    const url = await returnFor(began, 'dana');
    expect((await other.post('/auth/oidc/finish', { url })).http).toBe(401);

    // With its own state the other browser gets as far as the provider, where PKCE stops it.
    const mixed = new URL(url);
    mixed.searchParams.set('state', new URL((await other.post('/auth/oidc/start')).url).searchParams.get('state'));
    expect((await other.post('/auth/oidc/finish', { url: mixed.href })).detail).toContain('invalid_grant');

    const again = { url: await returnFor(began, 'dana') };
    const copy = began.copy();
    expect((await began.post('/auth/oidc/finish', again)).http).toBe(200);
    expect((await copy.post('/auth/oidc/finish', again)).detail).toContain('invalid_grant');
  });

  test("an account with a configured person's name is not that person", async () => {
    expect((await signIn('treasurer')).reply).toMatchObject({ id: 'oidc:treasurer', roles: ['support-lead'] });
  });

  test('one human has one vote, by token, session or JWT', async () => {
    const refund = await gate.submit('refund', { amount: 1 });
    await gate.approve(refund);
    const lead = await signIn('u-lead');
    expect(lead.reply.id).toBe('lead');
    expect((await approve(lead, refund)).code).toBe('already_decided');
    expect((await approve(lead, refund, bearer(await provider.accessToken('u-lead')))).code).toBe('already_decided');
    expect((await approve(await signIn('eli'), refund)).status).toBe('awaiting_release');
  });

  test.each(['oidc:dana', 'dana', 'Dana@Example.com'])(
    'nobody approves for themselves, known as %s',
    async (user_id) => {
      const note = await gate.submit('post_note', { text: unique() }, { user_id });
      expect((await approve(await signIn('dana'), note)).code).toBe('own_action');
    },
  );

  test('a standing approval does not cover its granter', async () => {
    const standing = { tool: 'post_note', when: "args.text == 'Routine'", max: 5, expires: '1h' };
    expect((await (await signIn('dana')).post(routes.grantStanding.path, standing)).http).toBe(200);
    const statusFor = async (user_id) => (await gate.submit('post_note', { text: 'Routine' }, { user_id })).status;
    expect([await statusFor('dana@example.com'), await statusFor('ann')]).toEqual(['awaiting_review', 'succeeded']);
  });

  test("a personal token cannot approve for its owner's account", async () => {
    const note = await gate.submit('post_note', { text: unique() }, { user_id: 'u-lead' });
    expect((await gate.approve(note)).code).toBe('own_action');
  });
});

describe('on the API', () => {
  test("the provider's access token is admitted for its audience only, and makes no sign-in link", async () => {
    const token = await provider.accessToken('dana');
    expect(await meWith(token)).toEqual({ id: 'oidc:dana', kind: 'person', roles: ['support-lead'] });
    expect((await browserAt(gate).post('/auth/links', {}, bearer(token))).http).toBe(403);
    expect((await meWith(await provider.accessToken('dana', 'https://other.test'))).detail).toContain('"aud"');
    expect((await meWith(await provider.accessToken('guest'))).code).toBe('no_role');
  });

  test('a JWT that is wrong in one way is refused', async () => {
    const claims = decodeJwt(await provider.accessToken('dana'));
    const signed = (change, key = provider.privateKey, alg = 'RS256') =>
      new SignJWT({ ...claims, ...change }).setProtectedHeader({ alg, kid: 'test' }).sign(key);
    const tokens = {
      sound: await signed({}),
      expired: await signed({ exp: claims.iat - 60 }),
      endless: await signed({ exp: undefined }),
      otherIssuer: await signed({ iss: 'https://other.test' }),
      idToken: await signed({ aud: 'deedgate' }),
      otherKey: await signed({}, generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey),
      symmetric: await signed({}, Buffer.from(gate.config.oidc.client_secret), 'HS256'),
      unsigned: new UnsecuredJWT(claims).encode(),
      program: await signed({ sub: claims.client_id }),
    };
    const admitted = [];
    for (const [name, token] of Object.entries(tokens)) {
      const { http } = await meWith(token);
      if (http !== 401 && http !== 403) admitted.push(name);
    }
    expect(admitted).toEqual(['sound']);
    expect(JSON.stringify(gate.logs)).not.toMatch(/eyJ|client secret/);
  });
});

describe('when the configuration changes', () => {
  test('a session loses the roles that its groups no longer give', async () => {
    const dana = await signIn('dana');
    await gate.restart((config) => (config.oidc.groups = { support: ['auditor'] }));
    expect((await dana.me()).roles).toEqual(['auditor']);
    await gate.restart((config) => (config.oidc.groups = {}));
    expect((await dana.me()).http).toBe(401);
  });

  test('an email address names a person only once it is verified', async () => {
    await gate.restart((config) => {
      configure(config);
      config.oidc.person_claim = 'email';
    });
    provider.accounts.eli.email = 'Eli@Example.com';
    expect((await signIn('eli')).reply.id).toBe('oidc:eli@example.com');
    expect((await signIn('treasurer')).reply.detail).toContain('not verified');
  });

  test('the gate starts while its provider is down, says so, and still takes tokens', async () => {
    const [token, port] = [await provider.accessToken('dana'), await freePort()];
    await gate.restart((config) => (config.oidc.issuer = `http://127.0.0.1:${port}`));
    expect((await browserAt(gate).post('/auth/oidc/start')).code).toBe('provider_unavailable');
    expect((await meWith(token)).http).toBe(503);
    expect((await gate.get('lead', '/v1/me')).id).toBe('lead');
  });
});
