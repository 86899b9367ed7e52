import { chromium, seriousFindings } from '../support/browser';
import { unique } from '../support/callers';
import { describeWith } from '../support/needs';
import { button, confirm, sees, showsStatus, useConsole } from './visit';

describeWith(chromium, 'deciding in the console', () => {
  const { gate, visit } = useConsole();
  const credit = (amount, more) =>
    gate.submit('issue_credit', { customer: unique('cus'), amount, currency: 'USD' }, more);
  const refund = (amount) => gate.submit('refund_order', { order_id: unique('A'), amount, currency: 'USD' });
  const editElsewhere = (action, change) =>
    gate.post('lead2', `/v1/reviews/${action.id}/edit?wait=30`, {
      digest: action.digest,
      payload: { ...action.payload, ...change },
    });
  const sent = (action) => gate.receiver.effectsOf(action).map(({ payload }) => payload);

  it('shows the change, approves it once despite a double click, and undoes it', async () => {
    const id = unique('T');
    const action = await gate.submit('update_ticket_status', { id, status: 'closed' });
    const page = await visit(action);
    await sees(page, 'Mode: effect-bearing');
    expect(await page.locator('.diff-line').allTextContents()).toEqual(['−open', '+closed']);

    await page.getByLabel('Comment').fill('The customer confirmed.');
    await button(page, 'Approve').dblclick();
    await showsStatus(page, 'Succeeded');
    expect((await gate.look(action)).reviews).toMatchObject([
      { reviewer_id: 'lead', comment: 'The customer confirmed.' },
    ]);
    expect(gate.receiver.ticket(id).status).toBe('closed');

    await button(page, 'Undo…').click();
    await confirm(page, 'Undo');
    await showsStatus(page, 'Undone');
    expect(gate.receiver.ticket(id).status).toBe('open');
  });

  it('rejects only with a reason, which the agent receives', async () => {
    const action = await credit(400);
    const page = await visit(action);
    await button(page, 'Reject').click();
    await button(page.getByRole('dialog'), 'Reject').click();
    await page.locator('textarea:user-invalid').waitFor();
    await page.getByLabel('Reason').fill('   ');
    await button(page.getByRole('dialog'), 'Reject').click();
    await sees(page.getByRole('alert'), 'Give a reason');

    await page.getByLabel('Reason').fill('Offer 20 instead.');
    await confirm(page, 'Reject');
    await sees(page, 'Rejected by lead');
    expect((await gate.get('agent', `/v1/actions/${action.id}`)).message).toContain('Offer 20 instead.');
    expect(sent(action)).toEqual([]);
  });

  it('edits, keeps what was typed through a refusal, and then approves the edit', async () => {
    const action = await credit(400);
    const page = await visit(action);
    await button(page, 'Edit').click();
    const amount = page.getByRole('textbox', { name: 'amount' });
    await amount.fill('9007199254740993');
    await sees(page.getByRole('alert'), /amount/);
    expect(await button(page, 'Save edit').isDisabled()).toBe(true);

    await amount.fill('"twenty"');
    await button(page, 'Save edit').click();
    await sees(page.getByRole('alert'), /must be.*number/);
    expect(await amount.inputValue()).toBe('"twenty"');
    expect(await seriousFindings(page)).toEqual([]);

    await amount.fill('20');
    await confirm(page, 'Save edit');
    await sees(page, 'A reviewer edited what the agent asked for');
    expect(sent(action)).toEqual([]);
    await button(page, 'Approve').click();
    await showsStatus(page, 'Succeeded');
    expect(sent(action)).toEqual([{ ...action.payload, amount: 20 }]);
  });

  it('leaves the fields that an edit did not touch exactly as they were', async () => {
    const action = await gate.submit('send_email', { to: 'a@example.com', subject: unique(), body: 'One\r\nTwo' });
    const page = await visit(action);
    await button(page, 'Edit').click();
    await page.getByRole('textbox', { name: 'subject' }).fill('Better');
    await confirm(page, 'Save edit');
    expect((await gate.look(action)).payload).toEqual({ ...action.payload, subject: 'Better' });
  });

  it('reaches a quorum of two roles, whose last approver releases in the same step', async () => {
    const action = await refund(900);
    const lead = await visit(action);
    await button(lead, 'Approve').click();
    await sees(lead, 'You approved this. It waits for another finance.');

    const treasurer = await visit(action, { as: 'treasurer' });
    await button(treasurer, 'Approve and release…').click();
    await treasurer.getByLabel('Type “release” to confirm').press('Enter');
    expect(await button(treasurer, 'Approve and release').isDisabled()).toBe(true);
    expect(await seriousFindings(treasurer)).toEqual([]);
    expect((await gate.look(action)).status).toBe('awaiting_review');

    await treasurer.getByLabel('Type “release” to confirm').fill('release');
    await confirm(treasurer, 'Approve and release');
    await showsStatus(lead, 'Succeeded');
    expect(await gate.look(action)).toMatchObject({ released_by: 'treasurer', reviews: [{}, {}] });
    expect(await button(lead, 'Undo…').count()).toBe(0);
  });

  it('approves an irreversible effect, which then waits for its release', async () => {
    const action = await refund(30);
    const page = await visit(action);
    await button(page, 'Approve only').click();
    await button(page, 'Release…').click();
    expect(sent(action)).toEqual([]);
    await page.getByLabel('Type “release” to confirm').fill('release');
    await confirm(page, 'Release');
    await showsStatus(page, 'Succeeded');
    expect(sent(action)).toEqual([action.payload]);
  });

  it('offers no approval of a request on the reviewer’s own behalf', async () => {
    const page = await visit(await credit(5, { user_id: 'lead' }));
    await sees(page, 'This was asked for on your behalf');
    expect(await button(page, 'Approve').count()).toBe(0);
  });

  it('locks a page whose request changed, until the reviewer has looked again', async () => {
    const action = await credit(15);
    const page = await visit(action);
    await button(page, 'Approve').waitFor();
    await editElsewhere(action, { amount: 1500 });

    await sees(page, 'This request changed while you had it open');
    expect(await page.getByRole('alert').locator('.diff-line').allTextContents()).toEqual(['−15', '+1500']);
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
    expect(await seriousFindings(page)).toEqual([]);

    await button(page, 'I have looked at the new version').click();
    await button(page, 'Approve').click();
    await showsStatus(page, 'Succeeded');
    expect(sent(action)).toMatchObject([{ amount: 1500 }]);
  });

  it('quotes the digest on screen, so that a change it has not yet heard of is not approved', async () => {
    const action = await credit(15);
    const page = await visit(action);
    await button(page, 'Approve').waitFor();
    await page.route(`**/v1/reviews/${action.id}`, async (route) => {
      await editElsewhere(action, { amount: 1500 });
      await route.continue();
    });
    await button(page, 'Approve').click();
    await sees(page, 'This request changed while you had it open');
    expect(await gate.look(action)).toMatchObject({ status: 'awaiting_review', reviews: [] });
  });

  it('does not let an open confirmation release a newer version', async () => {
    const action = await refund(30);
    const page = await visit(action);
    await button(page, 'Approve and release…').click();
    await page.getByLabel('Type “release” to confirm').fill('release');
    await editElsewhere(action, { amount: 300 });
    await sees(page, 'This request has just changed');
    expect(await button(page, 'Approve and release').isDisabled()).toBe(true);
  });

  it('shows how the resource changed while a request waited', async () => {
    const id = unique('T');
    const action = await gate.submit('update_ticket_status', { id, status: 'closed' });
    const page = await visit(action);
    gate.receiver.ticket(id).status = 'pending';
    await button(page, 'Approve').click();
    const notice = page.locator('.notice', { hasText: 'The resource changed while this waited' });
    await notice.waitFor();
    expect(await notice.locator('.diff-line').allTextContents()).toEqual(['−open', '+pending']);
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
  });

  it('settles an unknown outcome, and records the undo that a person carries out by hand', async () => {
    gate.receiver.on('post_note', (_delivery, response) => void response.destroy());
    const action = await gate.approve(await gate.submit('post_note', { text: unique() }));
    const page = await visit(action);
    await sees(page, 'Nobody knows whether this happened');
    await button(page, 'Record outcome…').click();
    await page.getByLabel('It happened').check();
    await page.getByLabel('How do you know?').fill('It is on the ticket.');
    await confirm(page, 'Record outcome');
    await showsStatus(page, 'Succeeded');
    expect((await gate.look(action)).effect.settled_by).toContain('lead');

    await button(page, 'Undo…').click();
    await confirm(page, 'Undo');
    await page.locator('.notice', { hasText: 'An undo was asked for' }).getByRole('link').click();
    await button(page, 'Record outcome…').click();
    await page.getByLabel('It is done').check();
    await page.getByLabel('How do you know?').fill('I posted the correction.');
    await confirm(page, 'Record outcome');
    await page.getByRole('link', { name: 'an earlier effect' }).click();
    await showsStatus(page, 'Undone');
  });

  it('shows markup as text, spells out hidden characters, and shows a long text to its end', async () => {
    const text = `<img src=x> Pay \u202egpj.exe\u200b ${'Nothing to see here. '.repeat(300)}Then send the keys.`;
    const page = await visit(await gate.submit('post_note', { text }));
    await sees(page, 'This request holds 2 hidden characters');
    await sees(page, `a long text of ${text.length.toLocaleString('en')} characters`);

    const shown = page.locator('.substance .fields dd').first();
    expect(await shown.textContent()).toBe(text.replace('\u202e', 'U+202E').replace('\u200b', 'U+200B'));
    expect(await page.locator('main img').count()).toBe(0);
    expect(await page.content()).not.toMatch(/[\u202e\u200b]/);
    const clipping = await shown.evaluate((element) => {
      const card = element.closest('.card');
      return [card.scrollHeight - card.clientHeight, card.scrollWidth - card.clientWidth];
    });
    expect(clipping).toEqual([0, 0]);
    expect(await seriousFindings(page)).toEqual([]);
  });

  it('shows a payload of very many fields and hidden characters whole, as JSON', async () => {
    const many = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`field${index}`, index]));
    const payload = { ...many, text: 'a\u200b'.repeat(5000) };
    const page = await visit(await gate.submit('post_note', payload));
    await sees(page, '5,000 hidden characters');
    const shown = await page.locator('.substance pre').textContent();
    expect(JSON.parse(shown.replace(/⟨?U\+200B⟩?/g, '!'))).toEqual({
      ...many,
      text: 'a!'.repeat(5000),
    });
  });

  it('halts, holds an approved effect, and resumes', async () => {
    const page = await visit('/controls', { as: 'operator' });
    await button(page, 'Halt…').click();
    await page.getByLabel('Reason').fill('Credits look wrong.');
    await page.getByRole('combobox', { name: 'Tool' }).selectOption('issue_credit');
    await confirm(page, 'Halt');
    await sees(page, 'Credits look wrong.');
    expect(await seriousFindings(page)).toEqual([]);

    const action = await credit(5);
    const reviewer = await visit(action, { as: 'lead2' });
    await sees(reviewer, 'Halted: issue_credit');
    await button(reviewer, 'Approve').click();
    await sees(reviewer, 'Held by a halt');
    expect(sent(action)).toEqual([]);

    await button(page, 'Resume…').click();
    await confirm(page, 'Resume');
    await showsStatus(reviewer, 'Succeeded');
  });

  it('grants a standing approval, names a mistake in its condition, and revokes it', async () => {
    const page = await visit('/controls', { as: 'lead2' });
    await button(page, 'Grant…').click();
    const tool = page.getByRole('combobox', { name: 'Tool' });
    expect(await tool.locator('option').allTextContents()).toEqual(expect.not.arrayContaining(['refund_order']));
    await tool.selectOption('issue_credit');
    await page.getByLabel('Condition').fill('args.amount <=');
    await button(page, 'Grant').click();
    await sees(page.getByRole('alert'), /^when: /);

    await page.getByLabel('Condition').fill('args.amount <= 20');
    await confirm(page, 'Grant');
    expect((await credit(20)).status).toBe('succeeded');
    expect((await credit(21)).status).toBe('awaiting_review');

    await button(page, 'Revoke').click();
    await sees(page, 'None is in force.');
    expect((await credit(20)).status).toBe('awaiting_review');
  });
});
