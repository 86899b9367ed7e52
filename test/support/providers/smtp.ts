import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

/** A real SMTP server on loopback. It has no mailbox for an address that starts with "nobody". */
export async function startSmtp({ user, password, ...options } = {}) {
  const mails = [];
  const server = new SMTPServer({
    authOptional: !user,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    disabledCommands: options.key ? [] : ['STARTTLS'],
    onAuth: (auth, _, done) =>
      auth.username === user && auth.password === password
        ? done(null, { user })
        : done(new Error(`Wrong password ${auth.password}`)),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody') ? new Error('No such mailbox') : null),
    onData(stream, { envelope, secure }, done) {
      text(stream).then((source) => {
        mails.push({ to: envelope.rcptTo.map(({ address }) => address), source, secure });
        done();
      }, done);
    },
    ...options,
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.server.address().port,
    server: server.server,
    mails,
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
