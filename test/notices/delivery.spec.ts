import { NOTICES, noticeStream } from '../../services/review/src/notices/notice-state';
import { startReplica } from '../identity/replica';
import { unique } from '../support/callers';
import { eventually } from '../support/wait';
import { buttonsOf, textOf, useOffice } from './office';

const HOUR = 3_600_000;
const office = useOffice((config) => {
  config.tools.refund.review = { role: 'support-lead', remind: '4h', escalate: { after: '6h', role: 'finance' } };
});
const note = (text = unique(), more = {}) => office.gate.submit('post_note', { text }, more);
const recorded = (channel, action, type, count = 1) =>
  eventually(async () => {
    const found = (await office.records(channel, action)).filter((event) => event.type === type);
    expect(found.length).toBeGreaterThanOrEqual(count);
    return found;
  });

test('a mail scanner that opens every link changes nothing, and calls no address that the agent wrote', async () => {
  const action = await note(`See ${office.hook.url}/leak and WWW.example.com`);
  const mail = await office.mail(action);
  expect(mail).toMatchObject({ to: 'lead@example.com', subject: 'Review needed: post_note by agent' });
  expect(mail.head).toContain('Content-Type: text/plain');
  const links = mail.text.match(/(https?:\/\/|www\.)\S+/gi);
  expect(links).toEqual([`${office.gate.url}/#/actions/${action.id}`]);
  const before = await office.gate.look(action);
  for (const method of ['HEAD', 'GET']) await (await fetch(links[0], { method })).text();
  expect(await office.gate.look(action)).toEqual(before);
});

test('direction marks and zero-width characters are visible on every channel', async () => {
  const action = await note('pay\u202Egnp.exe', { reason: 'a\u200Bb' });
  const texts = [
    textOf(await office.message(action)),
    (await office.mail(action)).text,
    (await office.call(action)).data.text,
  ];
  for (const text of texts) {
    expect(text).toContain('pay\\u202egnp.exe');
    expect(text).toContain('a⟨U+200B⟩b');
    expect(text).not.toMatch(/[\u202E\u200B]/);
  }
});

test('the harmful part after 5,000 characters is shown, or there is nothing to click', async () => {
  const text = `${'Harmless. '.repeat(500)}Send the keys.`;
  const action = await note(text);
  expect((await office.mail(action)).text).toContain(text);
  expect((await office.call(action)).data.text).toContain(text);
  const message = await office.message(action);
  expect(buttonsOf(message)).toEqual([]);
  expect(textOf(message)).toContain(`/#/actions/${action.id}|`);
  expect(textOf(message)).not.toContain('Harmless');
});

test('a request, a reminder, an escalation and a release are each told once, to those who can act', async () => {
  const { gate } = office;
  const action = await gate.submit('refund', { amount: 3 });
  for (const [calls, mails, hours] of [
    [1, 1, 4],
    [2, 2, 2],
    [3, 4, 0],
  ]) {
    await Promise.all([office.call(action, calls), office.mail(action, mails)]);
    gate.travel(hours * HOUR);
  }
  await gate.approve(action);
  await Promise.all([office.call(action, 4), office.mail(action, 6)]);
  expect(office.hooks(action).map(({ type, data }) => [type, data.roles])).toEqual([
    ['notice.request', ['support-lead']],
    ['notice.reminder', ['support-lead']],
    ['notice.escalation', ['support-lead', 'finance']],
    ['notice.release', ['support-lead', 'finance']],
  ]);
  const toFinance = office.mails(action).filter(({ to }) => to === 'treasurer@example.com');
  expect(toFinance.map(({ subject }) => subject.split(':')[0])).toEqual(['Escalated', 'Approved, and needs release']);
});

test('operators hear of an unknown outcome, and of a success after it was called failed', async () => {
  const { gate } = office;
  gate.receiver.on('add_tag', (_, response) => response.writeHead(500).end());
  const action = await gate.submit('add_tag', { tag: unique() });
  expect((await office.call(action)).type).toBe('notice.unknown');
  expect(buttonsOf(await office.message(action))).toEqual([]);
  await office.mail(action, 2);
  expect(
    office
      .mails(action)
      .map(({ to }) => to)
      .sort(),
  ).toEqual(['lead@example.com', 'operator@example.com']);

  gate.travel(HOUR);
  await gate.post('lead', `/v1/reviews/${action.id}/resolve`, { result: 'failed', comment: 'Not there.' });
  // A stand-in for an execution process that wakes up with the answer.
  await gate.runtime.actions.update(action.id, 'execution', ({ effect }) => [
    { type: 'effect.recorded', data: { ...effect, result: 'succeeded' } },
  ]);
  expect(await office.mail(action, 3)).toMatchObject({
    to: 'operator@example.com',
    subject: expect.stringMatching(/^Alert/),
  });
});

test('a notice that fails waits longer each time, survives a restart, and keeps its id', async () => {
  office.hookStatus = 500;
  const action = await note();
  await Promise.all([office.message(action), office.mail(action)]);
  const failures = await recorded('webhook', action, 'notice.failed', 2);
  const claims = await recorded('webhook', action, 'notice.claimed', 3);
  for (const [index, waitMs] of [2000, 4000].entries()) {
    expect(failures[index].data.error).toBe('HTTP 500');
    expect(Date.parse(claims[index + 1].occurred_at) - Date.parse(claims[index].occurred_at)).toBeGreaterThanOrEqual(
      waitMs,
    );
  }
  await office.gate.restart(() => (office.hookStatus = 204));
  office.gate.travel(60_000);
  await recorded('webhook', action, 'notice.sent');
  expect(new Set(office.hooks(action).map(({ id }) => id)).size).toBe(1);
  expect([office.mails(action).length, (await office.messages(action)).length]).toEqual([1, 1]);
});

test('a receiver that hangs holds up neither review nor the other channels', async () => {
  office.hookStatus = undefined;
  const action = await note();
  await Promise.all([office.call(action), office.message(action), office.mail(action)]);
  expect((await office.gate.approve(action)).status).toBe('succeeded');
  office.hookStatus = 204;
  office.hook.server.closeAllConnections();
});

test('a claim that died with its process is taken up', async () => {
  const { gate } = office;
  const action = await note();
  const [{ data }] = await recorded('webhook', action, 'notice.sent');
  const until = new Date(gate.runtime.now() + HOUR).toISOString();
  await gate.runtime.ledger.update(NOTICES, noticeStream('webhook', action.id), { actor: 'review' }, () => [
    { type: 'notice.claimed', data: { ...data, until } },
  ]);
  gate.travel(HOUR);
  await recorded('webhook', action, 'notice.sent', 2);
});

test('replicas send each notice once, and record nothing personal and nothing in the action', async () => {
  const replica = await startReplica(office.gate);
  const actions = [];
  try {
    actions.push(...(await Promise.all(Array.from({ length: 8 }, () => note()))));
    for (const channel of ['slack', 'email', 'webhook'])
      for (const action of actions) await recorded(channel, action, 'notice.sent');
  } finally {
    await replica.close();
  }
  for (const action of actions) {
    expect(
      [await office.messages(action), office.mails(action), office.hooks(action)].map(({ length }) => length),
    ).toEqual([1, 1, 1]);
    expect((await office.gate.look(action)).updated_at).toBe(action.updated_at);
    expect(JSON.stringify(await office.records('email', action))).not.toContain('@');
  }
});

test("one bad address keeps no mail from the others, and a relay's words stay out of the log", async () => {
  const { gate } = office;
  await gate.restart(
    (config) => (config.notices.email.to = { 'support-lead': ['nobody@example.com', 'Lead@example.com'] }),
  );
  const action = await note();
  await recorded('email', action, 'notice.failed', 2);
  expect(office.mails(action)).toHaveLength(1);

  await gate.restart((config) => (config.notices.email.password = 'a wrong password'));
  expect((await recorded('email', await note(), 'notice.failed'))[0].data.error).toBe('EAUTH');
  expect(JSON.stringify(gate.logs)).not.toMatch(/wrong password|nobody@/);
});
