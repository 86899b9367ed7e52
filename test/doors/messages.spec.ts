import { Problem } from '@deedgate/contracts';
import fc from 'fast-check';
import { createHmac } from 'node:crypto';
import { SubmissionsController } from '../../services/intake/src/submissions.controller';
import { VotesController } from '../../services/review/src/votes.controller';
import { eventFor, jws, request, withSenders } from '../distributed/senders';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { sendJson, serve } from '../support/providers/harness';
import { bodiesLike, damaged, headerValue, json, nearly, seeded } from './inputs';
import { eventsOf, expectCalm, send } from './support';

let slack;
beforeAll(async () => {
  slack = await serve((_, response) => sendJson(response, 200, { ok: true, channel: 'C0123', ts: unique() }));
});
const gate = useGate((config) => {
  withSenders(config);
  config.url = 'http://127.0.0.1:7400';
  config.people.lead.slack_user = 'U0123';
  const url = `${slack.url}/api/`;
  config.notices = {
    slack: { token: 'xoxb-stand-in', signing_secret: 'signing', channels: { finance: 'C0123' }, url },
  };
  config.runs = { max_steps: 100_000, max_repeats: 100_000 };
  config.connectors.desk.max_attempts = 1;
});
afterAll(() => slack.close());
afterEach(() => expectCalm(gate));

describe('MCP', () => {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const PARAMS = {
    initialize: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
    'tools/list': { cursor: '1' },
    'tools/call': { name: 'get_ticket', arguments: { id: 'T-1' } },
    'tasks/get': { taskId: `act_${'0'.repeat(32)}` },
  };
  const HEADERS = ['deedgate-user', 'deedgate-run', 'mcp-session-id', 'mcp-protocol-version', 'mcp-name', 'origin'];
  const cases = Object.keys(PARAMS).flatMap((method) =>
    ['2025-11-25', '2026-07-28'].map((version) => [method, version]),
  );

  test.each(cases)('whatever resembles %s of %s is answered in JSON-RPC', async (method, version) => {
    const params = { ...PARAMS[method], ...(version > '2026' && { _meta }) };
    const usual = {
      'content-type': 'application/json',
      'deedgate-user': 'ann',
      'mcp-protocol-version': version,
      'mcp-method': method,
      ...(params.name && { 'mcp-name': params.name }),
    };
    const odd = fc.oneof(fc.constant({}), fc.dictionary(fc.constantFrom(...HEADERS), headerValue, { maxKeys: 1 }));
    const property = fc.asyncProperty(
      bodiesLike({ jsonrpc: '2.0', id: 1, method, params }),
      odd,
      async (body, more) => {
        const { status, text } = await send(gate, 'agent', 'POST', '/mcp', { body, headers: { ...usual, ...more } });
        expect({ status, text }).not.toMatchObject({ status: 503 });
        if (status !== 202) expect(JSON.parse(text).jsonrpc).toBe('2.0');
      },
    );
    await fc.assert(property, seeded(40));
  });
});

describe.each([
  ['actions.submitted', 'agent', SubmissionsController, () => request('add_tag', { tag: 'a' }, { run_id: 'r' })],
  [
    'reviews.submitted',
    'checker',
    VotesController,
    ({ id, digest }) => ({ action_id: id, digest, decision: 'approved', comment: 'Fine' }),
  ],
])('a record on %s', (topic, sender, Controller, dataOf) => {
  let data;
  beforeAll(async () => void (data = dataOf(await gate.submit('post_note', { text: unique() }))));
  const event = (content, more) => eventFor(gate.runtime.names.gateId, topic, content, more);
  const take = (record) => gate.app.get(Controller).take(record);

  test('that is signed and addressed is answered, whatever its data', async () => {
    const property = fc.asyncProperty(fc.oneof(nearly(data), nearly(data), json), async (content) => {
      const sent = event(content);
      await take(jws(sender, sent));
      const answer = await gate.runtime.store
        .readLog(undefined, 100_000)
        .then((all) => all.some(({ body }) => body.includes(sent.id)));
      expect(answer).toBe(true);
    });
    await fc.assert(property, seeded(50));
  });

  // Any other failure would be tried again without end.
  test('that is damaged is taken, or is a dead letter with a reason', async () => {
    const records = fc.oneof(
      damaged(jws(sender, event(data))).map(String),
      nearly(event(data, { id: 'one' })).map((sent) => jws(sender, sent)),
      nearly({ alg: 'EdDSA', kid: sender, crit: ['b64'], b64: true }).map((header) =>
        jws(sender, event(data), { header }),
      ),
    );
    const property = fc.asyncProperty(records, (record) =>
      take(record).catch((error) =>
        expect(error instanceof Problem && error.status < 500 ? 'refused' : error).toBe('refused'),
      ),
    );
    await fc.assert(property, seeded(100));
  });
});

test('whatever Slack signs is taken or refused, and only a true click counts', async () => {
  const { id, digest } = await gate.submit('post_note', { text: unique() });
  const click = (value) => ({
    type: 'block_actions',
    user: { id: 'U0123' },
    channel: { id: 'C0123' },
    actions: [{ action_id: 'approved', value }],
  });
  function press(payload) {
    const body = String(new URLSearchParams({ payload }));
    const sentAt = String(Math.floor(Date.now() / 1000));
    const signature = `v0=${createHmac('sha256', 'signing').update(`v0:${sentAt}:${body}`).digest('hex')}`;
    const headers = { 'x-slack-request-timestamp': sentAt, 'x-slack-signature': signature };
    return send(gate, undefined, 'POST', '/slack/interactions', { body, headers });
  }
  const property = fc.asyncProperty(bodiesLike(click(`${id} stale`)), async (payload) => {
    expect([200, 400]).toContain((await press(String(payload))).status);
  });
  await fc.assert(property, seeded(60));
  expect((await gate.look({ id })).status).toBe('awaiting_review');
  await press(JSON.stringify(click(`${id} ${digest}`)));
  expect((await gate.settled({ id })).status).toBe('succeeded');
});

describe("a tool's reply", () => {
  const replies = fc.record({
    status: fc.oneof(fc.constant(200), fc.constantFrom(201, 204, 304, 307, 400, 404, 429, 500, 503, 999)),
    headers: fc.dictionary(fc.constantFrom('content-type', 'content-encoding', 'retry-after'), headerValue, {
      maxKeys: 2,
    }),
    body: bodiesLike({ owner: 'ann', status: 'open', hold: false }),
  });
  const answer = (tool, { status, headers, body }) =>
    gate.receiver.on(tool, (_, response) => void response.writeHead(status, headers).end(body));

  test('to an effect is recorded, whatever it is, and the effect is sent once', async () => {
    const property = fc.asyncProperty(replies, async (reply) => {
      answer('add_tag', reply);
      const action = await gate.submit('add_tag', { tag: unique() });
      const refused = reply.status >= 400 && reply.status < 500;
      expect(refused ? ['failed'] : reply.status < 300 ? ['succeeded', 'failed', 'unknown'] : ['unknown']).toContain(
        action.effect.result,
      );
      expect(gate.receiver.effectsOf(action)).toHaveLength(1);
    });
    await fc.assert(property, seeded(60));
    expect((await eventsOf(gate)).some(({ data }) => data.result === 'unknown')).toBe(true);
  });

  test('to a look or a read leaves the action settled, and open to auditors', async () => {
    const property = fc.asyncProperty(
      replies,
      fc.constantFrom('get_ticket', 'update_ticket_status'),
      async (reply, tool) => {
        // Any other status is only tried again after a pause.
        answer('get_ticket', { ...reply, status: reply.status < 300 ? reply.status : 404 });
        const action = await gate.submit(tool, { id: unique(), status: 'pending' });
        expect(['succeeded', 'failed', 'denied']).toContain(action.status);
        expect((await gate.get('auditor', `/v1/audit/actions/${action.id}/explain`)).http).toBe(200);
      },
    );
    await fc.assert(property, seeded(50));
  });
});
