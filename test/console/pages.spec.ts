import { readFileSync } from 'node:fs';
import { chromium, DESKTOP, PHONE, seriousFindings } from '../support/browser';
import { describeWith } from '../support/needs';
import { eventually } from '../support/wait';
import { fillShop } from './shop';
import { button, confirm, sees, showsStatus, useConsole } from './visit';

describeWith(chromium, 'the pages of the console', () => {
  const { gate, visit } = useConsole();
  let work;
  beforeAll(async () => void (work = await fillShop(gate)));

  const rowsOf = (page, name) => page.getByRole('region', { name, exact: true }).locator('tbody tr').allInnerTexts();
  async function downloaded(page, name) {
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
    return readFileSync(await download.path(), 'utf8');
  }

  it('each has no serious axe-core finding in either theme, and fits a phone', async () => {
    const pages = {
      [`/actions/${work.address.id}`]: ['high confidence', 'Roll back with', 'Checked against the rules'],
      [`/actions/${work.large.id}`]: ['1,284.50 USD', 'Also open on this resource', 'Cannot be undone'],
      [`/actions/${work.email.id}`]: ['Kind regards', 'A person must undo it by hand'],
      [`/actions/${work.access.id}`]: ['The contract runs to the end of March.'],
      '/audit/actions': ['Give cus_6644 400 USD'],
      [`/audit/actions/${work.done.id}`]: ['Who allowed it', 'effect.recorded'],
      '/audit/compensation': ['It can be undone with void_credit'],
      '/audit/runs': ['ticket-8812'],
      '/audit/runs/trace?run=ticket-8812': ['4,210 / 780'],
      '/audit/drift': ['summariser'],
      '/audit/health': ['Decisions by day'],
    };
    const page = await visit('/');
    for (const [route, texts] of Object.entries(pages)) {
      await page.setViewportSize(DESKTOP);
      await page.goto(`${gate.url}/#${route}`);
      for (const text of texts) await sees(page, text);
      const findings = await seriousFindings(page);
      await page.setViewportSize(PHONE);
      const tooWide = await page
        .locator('html, .page, .request-scroll, .card')
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.className));
      expect({ route, findings, tooWide }).toEqual({ route, findings: [], tooWide: [] });
    }
  }, 180_000);

  it('searches the audit trail, exports what matches, and explains an action', async () => {
    const page = await visit('/audit/actions', { as: 'auditor' });
    await page.getByLabel('User', { exact: true }).fill('cus_7302');
    await page.keyboard.press('Enter');
    await eventually(async () => expect(await rowsOf(page, 'Actions')).toEqual([expect.stringContaining('Succeeded')]));

    expect((await downloaded(page, 'CSV')).trim().split('\n')).toEqual([
      expect.any(String),
      expect.stringContaining(work.done.id),
    ]);
    expect(JSON.parse(await downloaded(page, 'JSON Lines'))).toMatchObject({ id: work.done.id });

    await page.getByRole('link', { name: 'Give cus_7302 10 USD of store credit' }).click();
    await sees(page, /lead, as support-lead, approved it/);
    expect(JSON.parse(await downloaded(page, 'Receipt'))).toMatchObject({ type: 'receipt' });

    await page.getByRole('link', { name: 'Open the request' }).click();
    await showsStatus(page, 'Succeeded');
    expect(await button(page, 'Undo…').count()).toBe(0);
  });

  it('shows a run as a timeline, and lets an auditor label a failure and withdraw the label', async () => {
    const page = await visit('/audit/runs', { as: 'auditor' });
    await page.getByRole('link', { name: 'ticket-8812' }).click();
    await button(page, 'Label a failure…').click();
    expect(await page.locator('.call > code').allTextContents()).toEqual([
      'get_order',
      'support_result',
      'change_address',
      'read_inbox',
      'refund_order',
    ]);

    await page.getByRole('combobox', { name: 'Kind' }).selectOption('tool_selection');
    await page.getByRole('combobox', { name: 'Step' }).selectOption({ label: '4. read_inbox' });
    await confirm(page, 'Add label');
    const failures = async () =>
      (await gate.get('auditor', '/v1/audit/runs/ticket-8812')).failures.map(({ kind }) => kind);
    await button(page, 'Remove').waitFor();
    expect(await failures()).toEqual(['format', 'tool_selection']);
    await button(page, 'Remove').click();
    await button(page, 'Remove').waitFor({ state: 'detached' });
    expect(await failures()).toEqual(['format']);
  });

  it('charts the decisions that people made', async () => {
    const page = await visit('/audit/health?quick=1d', { as: 'auditor' });
    await sees(page, 'By reviewer');
    expect(await page.locator('.figures dd').allTextContents()).toEqual(['3', '67%', expect.any(String), '2', '0']);
    const days = await page
      .getByRole('figure', { name: 'Decisions by day' })
      .getByRole('img')
      .evaluateAll((all) => all.map((one) => one.title).join());
    const sum = (series) =>
      [...days.matchAll(new RegExp(`(\\d+) ${series}`, 'g'))].reduce((total, [, count]) => total + Number(count), 0);
    expect(['approved', 'too quick', 'rejected'].map(sum)).toEqual([0, 2, 1]);
  });

  it('takes a reviewer on a phone from the queue to an approval and back', async () => {
    const page = await visit('/', { viewport: PHONE });
    await page.getByRole('link', { name: 'Give cus_5120 15 USD' }).tap();
    await button(page, 'Approve').waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    await button(page, 'Approve').tap();
    await showsStatus(page, 'Succeeded');
    await page.getByRole('main').getByRole('link', { name: 'Inbox' }).tap();
    await sees(page, 'Give cus_1893 25 USD');
  });

  it('keeps a chosen theme, whatever the system prefers', async () => {
    const page = await visit('/', { colorScheme: 'dark' });
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    await button(page, 'Theme: system').waitFor();
    const dark = await background();
    await button(page, 'Theme: system').click();
    await page.reload();
    await button(page, 'Theme: light').waitFor();
    expect(await background()).not.toBe(dark);
  });
});
