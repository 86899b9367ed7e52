import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const httpReply = (status, headers = '') =>
  `HTTP/1.1 ${status}\r\n${headers}content-length: 0\r\nconnection: close\r\n\r\n`;

const HTTP_REPLIES = {
  throttled: httpReply('429 Too Many Requests', 'retry-after: 1\r\n'),
  rejected: httpReply('422 Unprocessable Content'),
  broken: httpReply('502 Bad Gateway'),
};
export const SMTP_REPLIES = {
  throttled: '451 4.7.1 Try again later\r\n',
  rejected: '554 5.7.1 Message refused\r\n',
  broken: '421 4.3.0 Closing down\r\n',
};

/** Whether the provider gets the request, and what the caller gets in place of its answer. */
const FAULTS = {
  'dropped before the provider acted': { forward: false, act: (client) => client.resetAndDestroy() },
  'dropped after the provider acted': { forward: true, act: (client) => client.resetAndDestroy() },
  'slow reply': { forward: true, act: () => {} },
  throttled: { forward: false, act: (client, replies) => client.end(replies.throttled) },
  rejected: { forward: false, act: (client, replies) => client.end(replies.rejected) },
  'server error after the provider acted': { forward: true, act: (client, replies) => client.end(replies.broken) },
};

/**
 * A TCP proxy in front of a port on loopback. `inject` spoils the next request whose bytes match `effect`, and only that
 * one, so a resend would get through and show as a second effect. The fault "unreachable" lasts until `heal`.
 */
export async function faultProxy(targetPort, effect, replies = HTTP_REPLIES) {
  const sockets = new Set();
  let armed;
  let struck = false;

  const server = createServer((client) => {
    const upstream = connect(targetPort, '127.0.0.1');
    let fault;
    let acted = false;
    const act = () => acted || ((acted = true) && fault.act(client, replies));
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay().on('error', () => {}));
      socket.on('close', () => sockets.delete(socket));
    }
    client.on('close', () => upstream.end());
    upstream.on('close', () => fault || client.end());
    upstream.on('data', (chunk) => (fault ? act() : client.write(chunk)));
    client.on('data', (chunk) => {
      if (armed && effect.test(chunk.toString())) [fault, armed, struck] = [armed, undefined, true];
      if (fault && !fault.forward) act();
      else upstream.write(chunk);
    });
  });
  const listen = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(0);
  const { port } = server.address();

  async function close() {
    server.close();
    await Promise.all([...sockets].map((socket) => once(socket.destroy(), 'close')));
  }

  return {
    port,
    url: `http://127.0.0.1:${port}`,
    close,
    /** Whether the last injected fault has met its request. */
    struck: () => struck,
    async inject(name) {
      struck = false;
      if (name === 'unreachable') return close();
      armed = FAULTS[name];
      if (!armed) throw new Error(`No such fault: ${name}`);
    },
    async heal() {
      armed = undefined;
      if (!server.listening) await listen(port);
    },
  };
}
