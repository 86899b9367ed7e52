import { LIMITS } from '@deedgate/contracts';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { callersOf, unique } from '../support/callers';
import { deskConfig, tokenOf } from '../support/desk-config';
import { startEventStoreStandIn } from '../support/eventstore';
import { startTestGate } from '../support/gate';
import { serveProcess } from '../support/process';
import { startReceiver } from '../support/receiver';
import { eventually } from '../support/wait';

const closing = [];
afterEach(async () => {
  for (const close of closing.splice(0).reverse()) await close();
});
const closedLater = (thing) => (closing.push(() => thing.close()), thing);

test('metrics count what happened, and name no agent, tool or user', async () => {
  const gate = closedLater(await startTestGate());
  const scrape = async () => (await fetch(`${gate.url}/metrics`)).text();
  await scrape();
  await gate.submit('add_tag', { tag: 'a' });
  await gate.submit('post_note', { text: 'a' });
  const text = await scrape();
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'deedgate_actions_total{status="received"} 2',
      'deedgate_actions_total{status="succeeded"} 1',
      'deedgate_step_seconds_count{type="effect.recorded"} 1',
      'deedgate_open_actions{status="awaiting_review"} 1',
      'deedgate_state{state="ready"} 1',
      expect.stringMatching(/^deedgate_projection_lag_seconds\{projection="audit-trail"\} \d/),
    ]),
  );
  expect(text).not.toMatch(/add_tag|"ann"|"agent"/);
});

test('readiness follows the store, while the process stays live', async () => {
  const store = closedLater(await startEventStoreStandIn());
  const gate = closedLater(await startTestGate(undefined, { env: { DEEDGATE_EVENTSTORE_URL: store.url } }));
  const ready = () => gate.get(undefined, '/health/ready');
  expect((await ready()).http).toBe(200);
  store.setUnavailable(true);
  expect(await ready()).toMatchObject({ http: 503, detail: expect.stringContaining('event store') });
  expect((await gate.get(undefined, '/health/live')).http).toBe(200);
  store.setUnavailable(false);
  await eventually(async () => expect((await ready()).http).toBe(200));
});

test('readiness names an index that has fallen behind', async () => {
  const gate = closedLater(await startTestGate());
  const [runner] = gate.runtime.projections.all;
  await runner.stop();
  await gate.submit('get_ticket', { id: 'T' });
  gate.travel(60_000);
  expect(await gate.get(undefined, '/health/ready')).toMatchObject({
    http: 503,
    detail: expect.stringContaining(runner.projection.name),
  });
  await runner.start();
  await eventually(async () => expect((await gate.get(undefined, '/health/ready')).http).toBe(200));
});

test('one trace follows an action through every service, and through a restart', async () => {
  const spans = [];
  const collector = createServer(async (incoming, response) => {
    const { resourceSpans } = await json(incoming);
    spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans).flatMap((scope) => scope.spans));
    response.end('{}');
  });
  await once(closedLater(collector).listen(0, '127.0.0.1'), 'listening');
  const receiver = closedLater(await startReceiver());
  const cwd = mkdtempSync(join(tmpdir(), 'deedgate-'));
  closing.push(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'deedgate.yaml'), JSON.stringify(deskConfig(receiver.url), null, 1));
  async function inAProcess(act) {
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
    const server = await serveProcess(['serve', '--port', '0'], { cwd, env });
    return act(callersOf(() => server.url)).finally(() => server.stop());
  }

  const action = await inAProcess((gate) => gate.submit('post_note', { text: 'private' }));
  await inAProcess((gate) => gate.approve(action));
  expect(spans.map(({ name }) => name)).toEqual([
    'action.requested',
    'action.assessed',
    'review.recorded',
    'effect.started',
    'effect.recorded',
  ]);
  expect(new Set(spans.map(({ traceId }) => `act_${traceId}`))).toEqual(new Set([action.id]));
  expect(spans.map(({ parentSpanId }) => parentSpanId)).toEqual([
    undefined,
    ...spans.slice(0, -1).map(({ spanId }) => spanId),
  ]);
  expect(JSON.stringify(spans)).not.toMatch(/private|"ann"/);
}, 120_000);

test('agents who overload the gate get 429 with Retry-After, and an operator can still halt it', async () => {
  const gate = closedLater(await startTestGate());
  const headers = { authorization: `Bearer ${tokenOf('agent')}`, 'content-length': LIMITS.bodyBytes };
  const stalled = Array.from({ length: 320 }, () =>
    request(`${gate.url}/v1/actions`, { method: 'POST', headers }).on('error', () => {}),
  );
  const refusal = Promise.any(stalled.map((each) => once(each, 'response')));
  for (const each of stalled) each.flushHeaders();

  const [response] = await refusal;
  expect([response.statusCode, response.headers['retry-after'], (await json(response)).code]).toEqual([
    429,
    '1',
    'overloaded',
  ]);
  expect((await gate.post('operator', '/v1/control/halt', { reason: 'Flood' })).http).toBe(200);
  for (const each of stalled) each.destroy();
  await eventually(async () =>
    expect((await gate.submit('support_result', { summary: unique().repeat(25_000), confidence: 'low' })).status).toBe(
      'recorded',
    ),
  );
});
