import { smtpOptions } from '@deedgate/config';
import { spawnSync } from 'node:child_process';
import { closingAfterEach } from '../support/providers/harness';
import { startSmtp } from '../support/providers/smtp';
import { describeWith, program } from '../support/needs';
import { openWithPresets } from './preset-runner';

const keep = closingAfterEach();
const mail = { to: ['ana@example.com'], subject: 'Hello', text: 'Hi.' };

async function open(relayOptions = {}, entry = {}) {
  const relay = await keep(startSmtp(relayOptions));
  const base = { type: 'smtp', host: '127.0.0.1', port: relay.port, from: 'Desk <desk@example.com>' };
  return { relay, ...(await keep(openWithPresets({ ...base, ...entry }))) };
}

test('a partial rejection is done, and names who was left out', async () => {
  const { relay, prepare } = await open();
  const email = await prepare('send_email', { ...mail, cc: ['nobody@example.com'], bcc: ['bo@example.com'] });
  expect(email.summary).toBe('Email "Hello" to ana@example.com; cc nobody@example.com; bcc bo@example.com');
  expect(await email.run()).toMatchObject({
    kind: 'done',
    result: {
      message_id: `<${email.call.requestId}@example.com>`,
      accepted: ['ana@example.com', 'bo@example.com'],
      rejected: [{ address: 'nobody@example.com', reason: '550 No such mailbox' }],
    },
  });
  expect(relay.mails).toHaveLength(1);
  expect(relay.mails[0].source).not.toContain('bo@example.com');
});

test('with every recipient rejected it is refused', async () => {
  const { send } = await open();
  expect(await send('send_email', { ...mail, to: ['nobody@example.com'] })).toMatchObject({ kind: 'refused' });
});

test('a connection lost before the message is not sent', async () => {
  const { relay, send } = await open({ onMailFrom: () => sockets.forEach((socket) => socket.destroy()) });
  const sockets = [];
  relay.server.on('connection', (socket) => sockets.push(socket));
  expect(await send('send_email', mail)).toMatchObject({ kind: 'not_sent' });
});

test.each([
  { subject: 'Hi\r\nBcc: eve@example.org' },
  { to: ['ana@example.com\r\nRCPT TO:<eve@example.org>'] },
  { to: ['eve@example.org, ana@example.com'] },
  { to: ['eve%example.org@example.com'] },
  { text: { path: __filename } },
  { attachments: [{ path: __filename }] },
  { from: 'ceo@example.com' },
])('%j is refused by the schema and by the connector', async (change) => {
  const { relay, check, send } = await open();
  expect(check('send_email', { ...mail, ...change })).toEqual(expect.any(String));
  expect(await send('send_email', { ...mail, ...change })).toMatchObject({ kind: 'refused' });
  expect(relay.mails).toEqual([]);
});

test('the subject and text arrive as the reviewer saw them', async () => {
  const { relay, send } = await open();
  const subject = '=?utf-8?B?UGF5IG1l?=';
  await send('send_email', { ...mail, subject, text: 'one\n.\nMAIL FROM:<eve@example.org>\n' });
  expect(relay.mails).toHaveLength(1);
  expect(relay.mails[0].source).toContain(`Subject: =?UTF-8?B?${btoa(subject)}?=`);
  expect(relay.mails[0].source).toContain('one\r\n.\r\nMAIL FROM:<eve@example.org>');
});

test('a wrong password is refused, and not repeated', async () => {
  const { send } = await open({ user: 'gate', password: 'the right one' }, { user: 'gate', password: 'a wrong one' });
  expect(await send('send_email', mail)).toEqual({
    kind: 'refused',
    error: expect.stringContaining('password [secret]'),
  });
});

test('TLS is required by default, except on loopback', async () => {
  expect(smtpOptions({ host: 'mail.example.com', port: 587 })).toMatchObject({ requireTLS: true, ignoreTLS: false });
  expect(smtpOptions({ host: '127.0.0.1.example.com', port: 25 })).toMatchObject({ requireTLS: true });
  expect(smtpOptions({ host: 'mail.example.com', port: 465 })).toMatchObject({ secure: true });
  const { relay, send } = await open({}, { tls: 'starttls' });
  expect(await send('send_email', mail)).toMatchObject({ kind: 'refused' });
  expect(relay.mails).toEqual([]);
});

describeWith(program('openssl', 'version', 'the openssl command'), 'SMTP over TLS', () => {
  test.each(['starttls', 'implicit'])('%s sends only to a relay that is trusted', async (tls) => {
    const request = 'req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=relay -addext subjectAltName=IP:127.0.0.1';
    const pem = spawnSync('openssl', request.split(' '), { encoding: 'utf8' }).stdout;
    const options = { key: pem, cert: pem, secure: tls === 'implicit' };
    expect(await (await open(options, { tls })).send('send_email', mail)).toMatchObject({ kind: 'not_sent' });
    const { relay, send } = await open(options, { tls, ca: pem });
    expect(await send('send_email', mail)).toMatchObject({ kind: 'done' });
    expect(relay.mails).toMatchObject([{ secure: true }]);
  });
});
