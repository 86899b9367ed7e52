import { chromium, seriousFindings, useBrowser } from '../support/browser';
import { unique } from '../support/callers';
import { tokenOf } from '../support/desk-config';
import { startTestGate } from '../support/gate';
import { describeWith } from '../support/needs';
import { startOidc } from '../support/oidc';
import { freePort } from '../support/process';
import { BUILT_CONSOLE, button, sees, showsStatus } from './visit';

describeWith(chromium, 'signing in to the console', () => {
  const openPage = useBrowser();
  let provider, gate;
  beforeAll(async () => {
    const port = await freePort();
    provider = await startOidc(`http://127.0.0.1:${port}`);
    gate = await startTestGate(provider.configure, { port, env: BUILT_CONSOLE });
  });
  afterAll(() => Promise.all([gate?.close(), provider?.close()]));

  async function throughProvider(url, account) {
    const page = await openPage();
    await page.goto(url);
    await button(page, 'Continue with single sign-on').click();
    await page.getByLabel('Account').fill(account);
    await button(page, 'Log in').click();
    return page;
  }

  it('goes through the OpenID provider, returns to the linked request, and approves as that person', async () => {
    const action = await gate.submit('post_note', { text: unique() });
    const link = `${gate.url}/#/actions/${action.id}`;
    const page = await throughProvider(link, 'dana');
    await button(page, 'Approve').click();
    await showsStatus(page, 'Succeeded');
    expect(page.url()).toBe(link);
    expect((await gate.look(action)).reviews).toMatchObject([
      { reviewer_id: 'oidc:dana', reviewer_role: 'support-lead' },
    ]);
    expect(await page.evaluate('document.cookie')).toBe('');
  });

  it('tells an account without a role why it cannot come in', async () => {
    const page = await throughProvider(gate.url, 'guest');
    await sees(page.getByRole('alert'), /role/);
    expect(await seriousFindings(page)).toEqual([]);
  });

  it('takes a personal token, refuses a wrong one, and signs out', async () => {
    const page = await openPage();
    await page.goto(gate.url);
    await page.getByLabel('Personal token').fill(tokenOf('agent'));
    await button(page, 'Sign in').click();
    await sees(page.getByRole('alert'), 'not the token');

    await page.getByLabel('Personal token').fill(` ${tokenOf('lead')} `);
    await button(page, 'Sign in').click();
    await button(page, 'Sign out').click();
    await sees(page, 'Sign in to Deedgate');
    expect(await page.context().cookies()).toEqual([]);
  });

  it('takes a one-time link once, and asks again when the session ends', async () => {
    const { url } = await gate.post('lead', '/auth/links');
    const page = await openPage();
    await page.goto(url);
    await sees(page, 'Nothing waits for you');
    expect(page.url()).toBe(`${gate.url}/#/`);

    await page.context().clearCookies();
    await sees(page, 'Sign in to Deedgate');
    // Pasted over the open page, the link changes only the hash.
    await page.evaluate((href) => location.assign(href), url);
    await sees(page.getByRole('alert'), 'This link has been used');
  });
});
