import { dirname, join } from 'node:path';
import { useBrowser } from '../support/browser';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { CLI } from '../support/process';
import { openShop, shop } from './shop';

export const BUILT_CONSOLE = { DEEDGATE_CONSOLE_DIR: join(dirname(CLI), 'console') };

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });

/** Waits until the text is on the page. */
export const sees = (scope, text) => scope.getByText(text).first().waitFor();

export const showsStatus = (page, status) =>
  page.getByRole('region', { name: 'Decision' }).getByRole('status').getByText(status, { exact: true }).waitFor();

/** Presses the open dialog's button, and waits until the gate has accepted it. */
export async function confirm(page, name) {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** The real gate with the shop's tools, and a way to open the built console as one of its people. */
export function useConsole() {
  const openPage = useBrowser();
  const gate = useGate(shop, { env: BUILT_CONSOLE });
  beforeEach(() => openShop(gate));

  /** `where` is a route, or an action. */
  async function visit(where, { as = 'lead', ...options } = {}) {
    const page = await openPage(options);
    const headers = { 'Deedgate-Console': '1' };
    const reply = await page.request.post(`${gate.url}/auth/token`, {
      headers,
      data: { token: tokenOf(as) },
      failOnStatusCode: true,
    });
    await page.goto(`${gate.url}/health/live`);
    await page.evaluate(`localStorage.setItem('deedgate.session-secret', '${(await reply.json()).secret}')`);
    await page.goto(`${gate.url}/#${where.id ? `/actions/${where.id}` : where}`);
    return page;
  }
  return { gate, visit };
}
