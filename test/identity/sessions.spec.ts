import { CONSOLE_HEADER } from '@deedgate/contracts';
import { unique } from '../support/callers';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { runCli } from '../support/process';
import { browserAt } from './browser';
import { startReplica } from './replica';

const gate = useGate();
const HOUR = 3_600_000;

async function signIn(name, headers) {
  const browser = browserAt(gate);
  return { ...browser, reply: await browser.post('/auth/token', { token: tokenOf(name) }, headers) };
}

const codeIn = (url) => new URLSearchParams(url.trim().split('?')[1]).get('code');
const linkFor = async (name) => ({ code: codeIn((await gate.post(name, '/auth/links')).url) });

test('a personal token gives a guarded cookie that holds no token, and lasts eight hours', async () => {
  const lead = await signIn('lead');
  const [cookie] = lead.reply.set;
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'strict', maxAge: 8 * 3600 });
  expect(cookie.secure).toBeUndefined();
  const content = cookie.value + Buffer.from(cookie.value.split('.')[0], 'base64url').toString();
  for (const secret of [tokenOf('lead'), lead.reply.secret, ...gate.runtime.config.people.get('lead').token_hashes])
    expect(content).not.toContain(secret);

  const { id, digest } = await gate.submit('post_note', { text: unique() });
  expect((await lead.post(`/v1/reviews/${id}?wait=30`, { decision: 'approved', digest })).status).toBe('succeeded');
  gate.travel(7.9 * HOUR);
  expect((await lead.me()).id).toBe('lead');
  gate.travel(0.1 * HOUR);
  expect((await lead.me()).http).toBe(401);
});

test.each(['agent', 'stranger'])('the token of %s starts no session', async (name) => {
  const { reply } = await signIn(name);
  expect([reply.http, reply.set]).toEqual([401, []]);
});

test("the cookie alone, the secret alone, or the cookie with another session's secret, is nobody", async () => {
  const [lead, other] = [await signIn('lead'), await signIn('lead')];
  const halves = [
    browserAt(gate, new Map(lead.cookies)),
    browserAt(gate, new Map(), lead.reply.secret),
    browserAt(gate, new Map(lead.cookies), other.reply.secret),
  ];
  for (const half of halves) {
    expect((await half.me()).http).toBe(401);
    await half.post('/auth/sign-out');
  }
  expect((await lead.me()).id).toBe('lead');
});

test("a changed cookie, or a link's code in its place, is nobody", async () => {
  const { set, secret } = (await signIn('lead')).reply;
  const [{ name, value }] = set;
  const [body, signature] = value.split('.');
  const changed = Buffer.from(Buffer.from(body, 'base64url').toString().replace('"lead"', '"operator"'));
  for (const cookie of [`${changed.toString('base64url')}.${signature}`, body, '%', (await linkFor('lead')).code])
    expect((await browserAt(gate, new Map([[name, cookie]]), secret).me()).http).toBe(401);
});

test.each([
  { [CONSOLE_HEADER]: '' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
  { 'sec-fetch-site': 'same-site' },
])("another site's request, with %j, neither uses, starts nor ends a session", async (headers) => {
  const lead = await signIn('lead', { origin: gate.url });
  const replies = [
    await lead.get('/v1/me', headers),
    await lead.post('/auth/token', { token: tokenOf('lead2') }, headers),
    await lead.post('/auth/link', await linkFor('lead2'), headers),
    await lead.post('/auth/oidc/start', {}, headers),
    await lead.post('/auth/sign-out', {}, headers),
  ];
  expect(replies.map(({ code }) => code)).toEqual(Array(5).fill('cross_site'));
  expect((await lead.me()).id).toBe('lead');
});

test('a wrong token is not saved by a cookie', async () => {
  expect((await (await signIn('lead')).get('/v1/me', { authorization: 'Bearer wrong' })).http).toBe(401);
});

test('replicas share sessions, their end, and the one use of a link', async () => {
  const replica = await startReplica(gate);
  try {
    const lead = await signIn('lead');
    const copy = lead.copy(replica);
    expect((await copy.me()).id).toBe('lead');
    await lead.post('/auth/sign-out');
    expect([lead.cookies.size, (await copy.me()).http]).toEqual([0, 401]);

    const link = await linkFor('lead');
    const uses = await Promise.all([gate, replica, gate, replica].map((at) => browserAt(at).post('/auth/link', link)));
    expect(uses.map(({ http }) => http).sort()).toEqual([200, 401, 401, 401]);
  } finally {
    await replica.close();
  }
});

test('signing in again ends the session that it replaces', async () => {
  const browser = await signIn('lead');
  const copy = browser.copy();
  await browser.post('/auth/link', await linkFor('auditor'));
  expect([(await browser.me()).id, (await copy.me()).http]).toEqual(['auditor', 401]);
});

test('the command prints a link that opening does not use up', async () => {
  const { stdout } = await runCli(['sign-in-link'], {
    env: { DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: tokenOf('lead') },
  });
  expect(stdout.split('?')[0]).toBe(`${gate.url}/#/sign-in`);
  await (await fetch(stdout)).text();
  const browser = browserAt(gate);
  await browser.post('/auth/link', { code: codeIn(stdout) });
  expect((await browser.me()).id).toBe('lead');
  expect((await browser.post('/auth/links')).http).toBe(403);
});

test('a link lasts ten minutes, and is for people', async () => {
  const link = await linkFor('lead');
  gate.travel(HOUR / 6);
  expect((await browserAt(gate).post('/auth/link', link)).detail).toContain('expired');
  expect((await gate.post('agent', '/auth/links')).http).toBe(403);
});

test('sessions outlive a restart and follow the configuration', async () => {
  const [lead, rotated, removed] = [await signIn('lead'), await signIn('lead2'), await signIn('lead3')];
  const link = await linkFor('lead2');
  await gate.restart(({ people }) => {
    people.lead = { roles: ['support-lead', 'auditor'], token: ['a-second-token', tokenOf('lead')] };
    people.lead2.token = 'a-new-token';
    delete people.lead3;
  });
  expect((await lead.me()).roles).toEqual(['support-lead', 'auditor']);
  const ended = [await rotated.me(), await removed.me(), await browserAt(gate).post('/auth/link', link)];
  expect(ended.map(({ http }) => http)).toEqual([401, 401, 401]);
});

test('on https the cookie is Secure, and links use the public address', async () => {
  const proxied = await signIn('lead', { origin: 'https://gate.example.com', 'sec-fetch-site': 'same-origin' });
  expect(proxied.reply.set[0].secure).toBe(true);
  await gate.restart((config) => (config.url = 'https://example.com/gate'));
  expect((await signIn('lead')).reply.set).toMatchObject([{ name: '__Host-deedgate_session', secure: true }]);
  expect((await gate.post('lead', '/auth/links')).url).toMatch(/^https:\/\/example.com\/gate\/#\/sign-in\?code=/);
});
