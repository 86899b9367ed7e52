import { readFileSync } from 'node:fs';
import { chromium as playwright } from 'playwright-core';
import { executablePath } from './chromium.mjs';

/** For `describeWith`. */
export const chromium = {
  present: () => executablePath !== undefined,
  how: 'Chromium on the PATH (apt-get install chromium)',
};

export const DESKTOP = { width: 1440, height: 900 };
export const PHONE = { width: 390, height: 844 };

async function watchedPage(browser, faults) {
  const page = await browser.newPage({ locale: 'en-US', timezoneId: 'UTC', hasTouch: true });
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => {
    if (!/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url())) faults.push(`Asked for ${request.url()}`);
  });
  return page;
}

async function wipe(page) {
  if (page.url().startsWith('http')) await page.evaluate('localStorage.clear(); sessionStorage.clear()');
  await page.goto('about:blank');
  await Promise.all([page.unrouteAll(), page.context().clearCookies(), page.context().setOffline(false)]);
}

/**
 * A browser for all the tests of a file or `describe`. Gives a function that opens a page with cookies of its own.
 * A test fails if one of its pages throws, breaks the Content-Security-Policy or asks another host for anything.
 */
export function useBrowser() {
  let browser;
  // A new window costs more than most tests do, so pages are wiped and used again.
  const [idle, busy, faults] = [[], [], []];
  beforeAll(async () => void (browser = await playwright.launch({ executablePath })));
  afterEach(async () => {
    const used = busy.splice(0);
    await Promise.all(used.map(wipe));
    idle.unshift(...used);
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async function openPage({ viewport = DESKTOP, colorScheme = 'light' } = {}) {
    const page = idle.shift() ?? (await watchedPage(browser, faults));
    busy.push(page);
    await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme })]);
    return page;
  };
}

const axe = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

/** What axe-core rates serious or critical on the page as it stands, in the light theme and in the dark. */
export async function seriousFindings(page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe);
  const findings = [];
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(
      'axe.run({ resultTypes: ["violations"] }).then((found) => found.violations)',
    );
    for (const { id, nodes } of violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))) {
      findings.push(...nodes.map(({ html, failureSummary }) => `${colorScheme}, ${id}: ${html} ${failureSummary}`));
    }
  }
  return findings;
}
