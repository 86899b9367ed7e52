import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * A stand-in for the world behind a webhook: a small help desk that records every delivery and never removes
 * duplicates. `on(tool, handler)` replaces a tool. A handler gets the delivery and the raw response, and what it
 * returns is sent as JSON unless it has answered by itself.
 */
export async function startReceiver() {
  const deliveries = [];
  const tickets = new Map();
  const ticket = (id) => tickets.get(id) ?? tickets.set(id, { id, owner: 'ann', status: 'open', hold: false }).get(id);
  const defaults = {
    get_ticket: ({ payload }) => ticket(payload.id),
    update_ticket_status: ({ payload }) => Object.assign(ticket(payload.id), { status: payload.status }),
  };
  const handlers = new Map();

  const server = createServer(async (request, response) => {
    const delivery = { ...JSON.parse(await text(request)), key: request.headers['idempotency-key'], at: Date.now() };
    deliveries.push(delivery);
    const handle = handlers.get(delivery.tool) ?? defaults[delivery.tool] ?? (() => ({ done: true }));
    const result = await handle(delivery, response);
    if (!response.headersSent && !response.destroyed) response.end(JSON.stringify(result));
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}/tools`,
    deliveries,
    ticket,
    /** The deliveries of an action's own effect, without the reads made on its behalf. */
    effectsOf: (action) => deliveries.filter(({ key }) => key === action.id),
    on: (tool, handler) => void handlers.set(tool, handler),
    reset: () => handlers.clear(),
    close: () => once(server.close().closeAllConnections() ?? server, 'close'),
  };
}
