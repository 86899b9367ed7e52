import { unique } from '../support/callers';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';
import { gateOf, useClients, WAYS } from './clients';

const gate = useGate();
const connect = useClients();

const [RECORDED, CHECKED, ENDED] = ['Recorded.', 'Checked against the rules.', 'The call to the tool has ended.'];
const numbered = (...messages) => messages.map((message, index) => ({ progress: index + 1, message }));

function watch(client, name, args) {
  const heard = [];
  const onprogress = (progress) => heard.push(progress);
  const params = { name, arguments: args };
  // Version 1 takes a result schema before the options.
  const options = client.getNegotiatedProtocolVersion ? [{ onprogress }] : [undefined, { onprogress }];
  return { heard, result: client.callTool(params, ...options) };
}

test.each(WAYS)('the $kind client, by $via, hears of each step while the tool is still at work', async (way) => {
  let finish;
  gate.receiver.on('add_tag', () => new Promise((resolve) => (finish = resolve)));
  const { heard, result } = watch(await connect(gate.url, { ...way, user: unique() }), 'add_tag', { tag: unique() });
  await eventually(() => {
    expect(heard).toEqual(numbered(RECORDED, CHECKED, 'Calling the tool.'));
    finish({ note: 'Å\n\n😀\u2028' });
  });
  expect((await result).structuredContent).toEqual({ note: 'Å\n\n😀\u2028' });
});

test.each([
  ['a read', 'get_ticket', { id: 'T-1' }, 'succeeded', [RECORDED, CHECKED, ENDED]],
  ['a denial', 'remove_tag', {}, 'denied', [RECORDED, CHECKED]],
  ['a wait', 'refund', { amount: 3 }, 'awaiting_review', [RECORDED, CHECKED, 'Waiting for a person.']],
])('%s tells only the steps that were taken', async (_, name, args, status, steps) => {
  const { heard, result } = watch(await connect(gate.url), name, args);
  expect([gateOf(await result).status, heard]).toEqual([status, numbered(...steps)]);
});

test('a repeat that is answered from the log tells none', async () => {
  const [client, args] = [await connect(gate.url), { tag: unique() }];
  await client.call('add_tag', args);
  const { heard, result } = watch(client, 'add_tag', args);
  expect([gateOf(await result).duplicate, heard]).toEqual([true, []]);
});

const post = (name, args, _meta, accept, signal) =>
  fetch(`${gate.url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${tokenOf('agent')}`,
      'deedgate-user': unique(),
      'content-type': 'application/json',
      accept,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args, _meta } }),
    signal,
  });

test.each([
  [{ progressToken: 0 }, 'application/json, text/event-stream', 'text/event-stream'],
  [{ progressToken: 0 }, 'application/json', 'application/json'],
  [{}, 'application/json, text/event-stream', 'application/json'],
])('a call with %j that accepts %s gets %s', async (_meta, accept, type) => {
  const response = await post('read_inbox', {}, _meta, accept);
  expect(response.headers.get('content-type')).toContain(type);
  expect(await response.text()).toContain('"status":"succeeded"');
});

test('an action outlives a client that leaves in the middle of its stream', async () => {
  const leave = new AbortController();
  const sent = new Promise((resolve) =>
    gate.receiver.on('add_tag', ({ request_id }) => new Promise((finish) => resolve({ id: request_id, finish }))),
  );
  await post('add_tag', { tag: unique() }, { progressToken: 't' }, 'text/event-stream', leave.signal);
  const { id, finish } = await sent;
  leave.abort();
  await gate.look({ id });
  finish({});
  await eventually(async () => expect((await gate.look({ id })).status).toBe('succeeded'));
});
