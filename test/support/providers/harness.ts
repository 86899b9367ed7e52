import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import pino from 'pino';
import { ConnectorConfig } from '../../../libs/config/src/connectors';
import { openConnector } from '../../../services/execution/src/connectors';

/** Opens a connector from its entry as a user would write it. */
export const connect = (entry, log = pino({ level: 'silent' })) => openConnector(ConnectorConfig.parse(entry), log);

export function callOf(operation, payload, more = {}) {
  const id = `act_${randomUUID().replaceAll('-', '')}`;
  return { requestId: id, key: id, operation, payload, userId: 'u_1', input: { type: 'object' }, ...more };
}

/** An HTTP server on loopback. `handle` gets `{method, url, headers, body}` and Node's response. */
export async function serve(handle) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    requests.push({ method, url, headers, body });
    await handle({ method, url, headers, body }, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${port}`, port, requests, server, close };
}

export const sendJson = (response, status, body, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/** Gives `keep`, which closes whatever it is handed after the test. */
export function closingAfterEach() {
  const opened = [];
  afterEach(async () => {
    for (const thing of opened.splice(0).reverse()) await thing.close();
  });
  return async (opening) => {
    const thing = await opening;
    opened.push(thing);
    return thing;
  };
}

/** Long enough that a loaded machine never meets it. */
export const PATIENT = 30_000;
