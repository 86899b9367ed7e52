import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { join } from 'node:path';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { ROOT } from '../support/process';
import { eventually } from '../support/wait';
import { actionOf, callText, gateOf, postRaw, textOf, useClients } from './clients';

const gate = useGate((config) => {
  const args = [join(ROOT, 'test/support/providers/mcp-server.mjs')];
  config.connectors.upstream = { type: 'mcp', command: process.execPath, args };
  const read = { connector: 'upstream', risk: 'internal-read', timeout: '50s' };
  config.tools.reply = {
    ...read,
    input: { properties: { anything: true, zone: { type: 'string', 'x-mcp-header': 'Zone' } } },
  };
  config.connectors.modern = { ...config.connectors.upstream, env: { LEGACY: 'reject' } };
  config.tools.modern_reply = { ...read, connector: 'modern', operation: 'reply' };
  config.tools.long_id = read;
  config.tools.guarded = { ...read, operation: 'reply' };
  config.policy.grants.push(
    { id: 'upstream', agents: ['agent'], tools: ['reply', 'modern_reply', 'long_id'] },
    { id: 'guarded', agents: ['agent'], tools: ['guarded'], result: 'result.owner == user' },
  );
});
const connect = useClients();
const status = (client, { id }) => client.call('deedgate_status', { action_id: id });

const envelope = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** A proposal that waits, made without the seconds for which an MCP call lingers. */
const waitingNote = (text = unique()) => gate.submit('post_note', { text });

describe('results', () => {
  test.each(['v1', '2025', '2026'])(
    "the %s client gets the server's answer, which cannot pose as the gate",
    async (kind) => {
      const content = [
        { type: 'text', text: 'Hi', annotations: { audience: ['user'] } },
        { type: 'resource_link', uri: 'file:///a', name: 'a' },
      ];
      const answer = { content, structuredContent: { n: 1 }, _meta: { trace: 't', deedgate: { status: 'denied' } } };
      const result = await (await connect(gate.url, { kind })).call('reply', answer);
      expect(result.content).toEqual(content);
      expect(result).toMatchObject({
        structuredContent: { n: 1 },
        _meta: { trace: 't', deedgate: { status: 'succeeded' } },
      });
    },
  );

  const record = { rows: [{ 'a.b': 'Å'.repeat(200) }, 'z'.repeat(200)] };
  const texts = (...all) => all.map((text) => ({ type: 'text', text }));
  test.each([
    ['as JSON', { content: texts(JSON.stringify(record)) }],
    [
      'in three layouts',
      { content: texts(...[2, 4, '\t'].map((by) => JSON.stringify(record, null, by))), structuredContent: record },
    ],
    [
      'in parts',
      { content: texts(record.rows[1], record.rows[0]['a.b'], '{"path":["rows"]}'), structuredContent: record },
    ],
  ])('an answer that repeats its result %s comes back as it was', async (_, answer) => {
    const { content, structuredContent } = await (await connect(gate.url)).call('reply', answer);
    expect({ content, structuredContent }).toEqual(answer);
  });

  test.each([
    ['2025-11-25', {}, { result: [1, 2] }],
    ['2026-07-28', envelope, [1, 2]],
  ])("a simple call of %s is answered just as the library's server answers it", async (revision, _meta, structured) => {
    const headers = { 'mcp-protocol-version': revision, 'mcp-method': 'tools/call', 'mcp-name': 'modern_reply' };
    const replyTo = async (more) => {
      const params = { name: 'modern_reply', arguments: { content: [], structuredContent: [1, 2] }, _meta, ...more };
      const call = JSON.stringify({ jsonrpc: '2.0', id: 'a', method: 'tools/call', params });
      return JSON.parse(JSON.stringify(await postRaw(gate.url, call, headers)).replace(/act_\w+/g, 'ID'));
    };
    const simple = await replyTo({});
    expect(simple.result).toMatchObject({ content: texts('[1,2]'), structuredContent: structured });
    expect(simple).toEqual(await replyTo({ not_simple: true }));
  });

  test("a webhook's JSON becomes text and structured content", async () => {
    const result = await (await connect(gate.url)).call('get_ticket', { id: 'T-1' });
    expect(result.structuredContent).toEqual(gate.receiver.ticket('T-1'));
    expect(JSON.parse(textOf(result))).toEqual(result.structuredContent);
  });

  test('a result that policy withholds is delivered neither by the call nor later', async () => {
    const client = await connect(gate.url);
    const text = JSON.stringify({ owner: 'bob', secret: 'plum' });
    const result = await client.call('guarded', { content: [{ type: 'text', text }] });
    const later = await status(client, { id: gateOf(result).action_id });
    for (const each of [result, later]) {
      expect(each).toMatchObject({ isError: true, _meta: { deedgate: { status: 'denied' } } });
      expect(JSON.stringify(each)).not.toContain('plum');
    }
  });

  test('a tool that is still at work after the wait for a person gives its own result', async () => {
    gate.receiver.on('read_inbox', () => new Promise((resolve) => setTimeout(resolve, 3500, { mail: [] })));
    expect((await (await connect(gate.url)).call('read_inbox', {})).structuredContent).toEqual({ mail: [] });
  });

  test.each([
    ['remove_tag', {}, /^Denied: .*Nothing was done/],
    ['no_such_tool', {}, /^Denied: There is no tool named no_such_tool/],
    ['refund', { amount: 'ten' }, /^Denied: .*amount/],
    ['not a name', {}, /^Refused: action_type/],
    ['deedgate_status', {}, /^Refused: action_id/],
  ])('a call of %s that cannot go on says why', async (name, args, why) => {
    const result = await (await connect(gate.url)).call(name, args);
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(why)]);
  });

  test('a repeat is done once, and says so where structured content cannot hide it', async () => {
    const args = { tag: unique() };
    const first = await (await connect(gate.url)).call('add_tag', args);
    const again = await (await connect(gate.url, { kind: '2026' })).call('add_tag', args);
    expect(gateOf(again)).toMatchObject({ action_id: gateOf(first).action_id, status: 'succeeded', duplicate: true });
    expect(textOf(again)).toMatch(/^This repeats an earlier request[^]*"done":true/);
    expect(again.structuredContent).toBeUndefined();
    expect(gate.receiver.effectsOf({ id: gateOf(first).action_id })).toHaveLength(1);
  });

  test('an unknown outcome is told as such, and calling again sends nothing', async () => {
    gate.receiver.on('add_tag', (_, response) => void response.destroy());
    const [client, args] = [await connect(gate.url), { tag: unique() }];
    for (const result of [await client.call('add_tag', args), await client.call('add_tag', args)]) {
      expect([result.isError, gateOf(result).status]).toEqual([true, 'unknown']);
      expect(textOf(result)).toContain('It is not known whether this happened');
      expect(gate.receiver.effectsOf({ id: gateOf(result).action_id })).toHaveLength(1);
    }
  });

  test("what a lookup saw is not passed off as the tool's result", async () => {
    gate.receiver.on('update_ticket_status', ({ payload }, response) => {
      Object.assign(gate.receiver.ticket(payload.id), { status: payload.status, note: 'plum' });
      response.destroy();
    });
    const client = await connect(gate.url);
    const id = gateOf(await client.call('update_ticket_status', { id: unique(), status: 'pending' })).action_id;
    await eventually(async () => expect((await gate.look({ id })).status).toBe('succeeded'));
    const result = await status(client, { id });
    expect(result.isError).toBe(false);
    expect(JSON.stringify(result)).not.toContain('plum');
  });
});

describe('waiting for a person', () => {
  test('a person takes ten minutes, and the client, which gives up at 60 s, has left', async () => {
    const first = await connect(gate.url);
    const waiting = await first.call('refund', { amount: 12 });
    expect(textOf(waiting)).toMatch(/waits for a reviewer.*deedgate_status/);
    await first.close();
    gate.travel(600_000);
    const action = await gate.approve(await actionOf(gate, waiting), { release: true });
    const result = await status(await connect(gate.url), action);
    expect(textOf(result)).toMatch(/^This was done/);
    expect(result.structuredContent).toEqual({ done: true });
    expect(gate.receiver.effectsOf(action)).toHaveLength(1);
  });

  test('a rejection brings its comment, and an edit the arguments that ran', async () => {
    const client = await connect(gate.url);
    const rejected = await status(client, await gate.reject(await waitingNote(), { comment: 'Too rude' }));
    expect([rejected.isError, textOf(rejected)]).toEqual([true, expect.stringContaining('rejected this: "Too rude"')]);

    const { id, digest } = await waitingNote();
    await gate.approve(
      await gate.post('lead', `/v1/reviews/${id}/edit?wait=30`, { digest, payload: { text: 'Kinder' } }),
    );
    const edited = await status(client, { id });
    expect(textOf(edited)).toMatch(/A reviewer changed the arguments[^]*"payload":\{"text":"Kinder"\}/);
    expect([edited.isError, edited.structuredContent]).toEqual([false, undefined]);
  });

  test('only its own agent can see or cancel a call, and not once it has run', async () => {
    const [client, other] = [await connect(gate.url), await connect(gate.url, { as: 'other' })];
    const action_id = (await waitingNote()).id;
    for (const tool of ['deedgate_status', 'deedgate_cancel'])
      expect(textOf(await other.call(tool, { action_id }))).toBe('Refused: There is no such action.');
    const cancelled = await client.call('deedgate_cancel', { action_id });
    expect([cancelled.isError, gateOf(cancelled).status]).toEqual([false, 'cancelled']);

    const late = await client.call('deedgate_cancel', { action_id: (await gate.approve(await waitingNote())).id });
    expect([late.isError, textOf(late)]).toEqual([true, expect.stringContaining('can no longer be cancelled')]);
  });

  test('a review-only agent gives a reason, which the reviewer sees and the tool does not', async () => {
    const client = await connect(gate.url, { as: 'proposer' });
    const { tools } = await client.listTools();
    const required = (name) => tools.find((tool) => tool.name === name).inputSchema.required;
    expect([required('add_tag'), required('get_ticket')]).toEqual([['tag', 'deedgate_reason'], ['id']]);
    expect(textOf(await client.call('add_tag', { tag: 'vip' }))).toContain('Give it as the argument deedgate_reason');

    const action = await actionOf(gate, await client.call('add_tag', { tag: 'vip', deedgate_reason: 'She asked.' }));
    expect(action).toMatchObject({ status: 'awaiting_review', reason: 'She asked.' });
    await gate.approve(action);
    expect(gate.receiver.effectsOf(action).map(({ payload }) => payload)).toEqual([{ tag: 'vip' }]);
  });

  test.each(['http', 'bridge'])('a client that declares tasks gets the action as one, by %s', async (via) => {
    const tasks = new TasksClientExtension();
    const client = await connect(gate.url, { kind: '2026', via, options: { extensions: [tasks] } });
    const start = async () => (await tasks.callTool({ name: 'post_note', arguments: { text: unique() } })).task;
    const [approved, rejected, cancelled] = [await start(), await start(), await start()];
    expect(await tasks.get(approved.taskId)).toMatchObject({
      status: 'working',
      statusMessage: expect.stringContaining('reviewer'),
    });

    await gate.approve(await gate.look({ id: approved.taskId }));
    await gate.reject(await gate.look({ id: rejected.taskId }));
    await tasks.cancel(cancelled.taskId);
    await tasks.cancel(approved.taskId);
    expect(await tasks.get(approved.taskId)).toMatchObject({
      status: 'completed',
      result: { structuredContent: { done: true } },
    });
    expect(await tasks.get(rejected.taskId)).toMatchObject({ status: 'completed', result: { isError: true } });
    expect((await tasks.get(cancelled.taskId)).status).toBe('cancelled');
    await expect(tasks.get((await gate.submit('read_inbox', {}, { as: 'other' })).id)).rejects.toThrow(
      'Task not found',
    );
    expect(gateOf(await client.call('get_ticket', { id: 'T-1' })).status).toBe('succeeded');
  });
});

describe('awkward input', () => {
  test.each([
    ['{"amount":9007199254740993}', /arguments\.amount: .*send it as a string/],
    ['{"amount":1,"note":"\\ud83d"}', /arguments\.note: .*emoji/],
    ['{"amount":1,"amount":900}', /arguments\.amount: appears twice/],
    [`{"a":${'['.repeat(62)}${']'.repeat(62)}}`, /nested more than 64/],
    [`{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`, /nested more than 64/],
  ])('arguments that cannot be read exactly are refused with advice (%#)', async (args, advice) => {
    const { http, id, result } = await postRaw(gate.url, callText('refund', args, 7));
    expect([http, id, result.isError, textOf(result)]).toEqual([200, 7, true, expect.stringMatching(advice)]);
  });

  test.each(['v1', '2025', '2026'])('the %s client can list every schema, and read a refusal', async (kind) => {
    const client = await connect(gate.url, { kind });
    const { tools } = await client.listTools();
    expect(tools.find(({ name }) => name === 'reply').inputSchema).toEqual({
      type: 'object',
      properties: { anything: {}, zone: { type: 'string' } },
    });
    expect(textOf(await client.call('add_tag', { tag: '😀'[0] }))).toContain('emoji');
  });

  test('a long id in a result stays exact, and a NUL or half an emoji is kept', async () => {
    const client = await connect(gate.url);
    const long = await client.call('long_id', {});
    expect([textOf(long), long.structuredContent]).toEqual(['{"id": 9007199254740993}', { id: '9007199254740993' }]);

    gate.receiver.on('add_tag', ({ payload }) => ({ tag: payload.tag, cut: '😀'[0] }));
    const result = await client.call('add_tag', { tag: 'a\0b' });
    expect(result.structuredContent).toEqual({ tag: 'a\0b', cut: '😀'[0] });
    expect((await actionOf(gate, result)).effect.result).toBe('succeeded');
  });

  const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
  test.each([
    ['no token', 401, ping, { authorization: '' }],
    ["a person's token", 403, ping, { authorization: 'Bearer token-for-lead-in-tests' }],
    ['a foreign origin', 403, ping, { origin: 'https://shop.example' }],
    ['a local origin', 200, ping, { origin: 'http://localhost:6274' }],
    ['a form', 415, ping, { 'content-type': 'text/plain' }],
    ['an unknown revision', 400, ping, { 'mcp-protocol-version': '2023-01-01' }],
    ['an empty user', 400, ping, { 'deedgate-user': '' }],
    ['broken JSON', 400, '{"jsonrpc"', {}],
    ['no message', 400, '{}', {}],
    ['a batch', 400, `[${ping}]`, {}],
    ['too much', 413, callText('add_tag', `{"tag":"${'x'.repeat(330_000)}"}`), {}],
    ['a notification', 202, '{"jsonrpc":"2.0","method":"notifications/initialized"}', {}],
  ])('a request with %s is answered %i', async (_, http, body, headers) => {
    expect((await postRaw(gate.url, body, headers)).http).toBe(http);
  });

  test.each([
    ['read_inbox', 200],
    ['get_ticket', 400],
  ])('a call of 2026 for read_inbox whose header names %s is answered %i', async (named, http) => {
    const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'read_inbox', _meta: envelope } };
    const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': named };
    expect((await postRaw(gate.url, JSON.stringify(call), headers)).http).toBe(http);
  });

  test.each(['GET', 'DELETE'])('%s is answered 405', async (method) => {
    const reply = await gate.call('agent', method, '/mcp');
    expect([reply.http, reply.headers.get('allow')]).toEqual([405, 'POST']);
  });
});
