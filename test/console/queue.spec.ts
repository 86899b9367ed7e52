import { chromium, seriousFindings } from '../support/browser';
import { unique } from '../support/callers';
import { describeWith } from '../support/needs';
import { eventually } from '../support/wait';
import { button, confirm, sees, showsStatus, useConsole } from './visit';

describeWith(chromium, 'the queue in the console', () => {
  const { gate, visit } = useConsole();
  const note = (text, more) => gate.submit('post_note', { text }, { user_id: unique(), ...more });
  const statuses = (...actions) => Promise.all(actions.map(async (action) => (await gate.settled(action)).status));
  const lists = (page, titles) =>
    eventually(async () => expect(await page.locator('.row strong').allTextContents()).toEqual(titles));

  afterEach(async () => {
    const { items } = await gate.get('lead', '/v1/reviews?limit=500');
    await Promise.all(items.map((action) => gate.reject(action)));
  });

  it('takes in new requests, and is worked through by keyboard alone', async () => {
    const page = await visit('/');
    await sees(page, 'Nothing waits for you');
    const [first, second] = [await note('one'), await note('two'), await note('three')];
    await lists(page, ['post_note: one', 'post_note: two', 'post_note: three']);
    const opens = async (key, name) => {
      await page.keyboard.press(key);
      await page.getByRole('heading', { name: `post_note: ${name}` }).waitFor();
    };

    await opens('j', 'one');
    await opens('j', 'two');
    await page.keyboard.press('a');
    await page.keyboard.press('Enter');
    await showsStatus(page, 'Succeeded');
    await lists(page, ['post_note: one', 'post_note: three']);

    await opens('j', 'three');
    await opens('k', 'one');
    await page.keyboard.press('r');
    await page.getByLabel('Reason').waitFor();
    await page.keyboard.type('just no, thanks');
    await page.keyboard.press('Control+Enter');
    await showsStatus(page, 'Rejected');
    expect(await statuses(first, second)).toEqual(['rejected', 'succeeded']);

    await page.getByRole('link', { name: 'Decided' }).click();
    await lists(page, ['post_note: one', 'post_note: two']);
  });

  it('shows only the lines of a long text that an edit changed as changed', async () => {
    const action = await note('Hello,\nIt ships on Monday.\nRegards');
    const payload = { text: 'Hello,\nIt ships on Friday.\nRegards' };
    await gate.post('lead2', `/v1/reviews/${action.id}/edit?wait=30`, { digest: action.digest, payload });
    const page = await visit(action);
    await sees(page, 'A reviewer edited');
    expect(await page.locator('.diff-line').allTextContents()).toEqual([
      'Hello,\n',
      '−It ships on Monday.\n',
      '+It ships on Friday.\n',
      'Regards',
    ]);
    expect(await page.locator('del, ins').allTextContents()).toEqual(['Monday', 'Friday']);
  });

  it('filters, and pages through a long queue', async () => {
    await Promise.all(Array.from({ length: 50 }, (_, index) => note(`note ${index}`)));
    await note('the last', { as: 'other' });
    const page = await visit('/');
    await button(page, 'Next').click();
    await lists(page, ['post_note: the last']);
    await button(page, 'Previous').click();
    await eventually(async () => expect(await page.locator('.row').count()).toBe(50));

    await button(page, 'Filter').click();
    await page.getByLabel('Agent', { exact: true }).fill('other');
    await page.keyboard.press('Enter');
    await lists(page, ['post_note: the last']);
    await page.getByLabel('Tool', { exact: true }).selectOption('refund');
    await sees(page, 'Nothing matches these filters');
  });

  it('approves in bulk what it shows, but nothing irreversible, privileged or changed meanwhile', async () => {
    const [plain, edited] = [await note('plain'), await note('Long.\n'.repeat(80))];
    const irreversible = await gate.submit('refund_order', { order_id: unique(), amount: 5, currency: 'USD' });
    const privileged = await gate.submit('grant_access', { person: 'a', role: 'admin', system: 'b' });
    const page = await visit('/');
    await page.getByLabel('Select post_note: plain').check();
    await button(page, 'All on this page').click();
    await sees(page, '4 selected');
    await button(page, 'Approve 2…').click();
    expect(await button(page, 'Scroll to the end to approve').isDisabled()).toBe(true);
    expect(await seriousFindings(page)).toEqual([]);

    await gate.post('lead2', `/v1/reviews/${edited.id}/edit?wait=30`, {
      digest: edited.digest,
      payload: { text: 'new' },
    });
    await page.getByText('Each is decided on its own').scrollIntoViewIfNeeded();
    await button(page, 'Approve 2 requests').click();
    await sees(page, '1 of 2 were decided');
    await sees(page, 'The action has changed since you saw it');
    expect(await statuses(plain)).toEqual(['succeeded']);
    for (const action of [edited, irreversible, privileged]) expect((await gate.look(action)).reviews).toEqual([]);

    await button(page, 'Cancel').click();
    await button(page, 'Reject 3…').click();
    await page.getByLabel('Reason').fill('Not today.');
    await confirm(page, 'Reject 3 requests');
    expect(await statuses(edited, irreversible, privileged)).toEqual(['rejected', 'rejected', 'rejected']);
  });

  it('says when the gate is out of reach, keeps the page, and recovers', async () => {
    const action = await note('kept');
    const page = await visit(action);
    await button(page, 'Approve').waitFor();
    await page.context().setOffline(true);
    await button(page, 'Approve').click();
    await sees(page.getByRole('alert'), 'No reply from the gate');
    await sees(page, 'The gate is not answering');
    await lists(page, ['post_note: kept']);

    await page.context().setOffline(false);
    await page.getByText('The gate is not answering').waitFor({ state: 'detached' });
    expect((await gate.look(action)).reviews).toEqual([]);
  });

  it('says so when a link leads to no request, or a page is not for this person', async () => {
    const page = await visit({ id: `act_${'0'.repeat(32)}` }, { as: 'lead2' });
    await sees(page, 'Not found');
    expect(await page.getByRole('link', { name: 'Audit trail' }).count()).toBe(0);
    await page.goto(`${gate.url}/#/audit/drift`);
    await sees(page, 'You do not have access to this');
  });
});
