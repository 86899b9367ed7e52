import { allRoutes, LIMITS } from '@deedgate/contracts';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';

const gate = useGate();
const withPayload = (payload) => `{"action_type":"add_tag","evidence_refs":["e"],"payload":${payload}}`;
const send = (body) => gate.post('agent', '/v1/actions?wait=30', body);
const nested = (depth) => `{"tag":"${unique()}","n":${'['.repeat(depth - 2)}${']'.repeat(depth - 2)}}`;

test.each([
  ['not JSON', '{"action_type":', 'body'],
  ['not UTF-8', Buffer.from([0x7b, 0xff, 0x7d]), 'body'],
  ['not an object', '[]', 'body'],
  ['empty', '', 'action_type'],
  ['with a misspelt field', '{"action_type":"add_tag","paylod":{}}', 'paylod'],
  ['with a payload that is text', withPayload('"x"'), 'payload'],
  ['with an unknown boundary', '{"action_type":"add_tag","boundary":"all"}', 'boundary'],
  ['with a duplicate key', withPayload('{"tag":"a","t\\u0061g":"b"}'), 'payload.tag'],
  ['with an integer that would be rounded', withPayload('{"ids":[1,9007199254740993]}'), 'payload.ids.1'],
  ['with a fraction that would be rounded', withPayload('{"n":0.12345678901234567891}'), 'payload.n'],
  ['with a number that would overflow', withPayload('{"n":1e999}'), 'payload.n'],
  ['with a number that would become zero', withPayload('{"n":1e-999}'), 'payload.n'],
  ['with half an emoji', withPayload('{"tag":"\\ud83d"}'), 'payload.tag'],
  ['one level too deep', withPayload(nested(LIMITS.depth + 1)), 'payload.n.0'],
  ['far too deep', withPayload(nested(100_000)), 'payload.n.0'],
])('a body that is %s gets problem details that name the field', async (_, body, field) => {
  const problem = await send(body);
  expect(problem).toMatchObject({ http: 400, status: 400, title: 'Bad Request', errors: [{ field }] });
  expect(problem.headers.get('content-type')).toContain('application/problem+json');
});

test.each([
  ['numbers as people write them', '{"tag":"a","n":[1.10,100.0,1e3,-0.0,0.30000000000000004,9007199254740991]}'],
  ['a NUL and an emoji', '{"tag":"\\u0000\\ud83d\\ude00"}'],
  ['keys that objects inherit', '{"tag":"b","constructor":{"prototype":1},"__proto__":{"x":1},"toJSON":2}'],
  ['the deepest nesting', nested(LIMITS.depth)],
  ['256 KB', JSON.stringify({ tag: 'é'.repeat(128 * 1024) })],
])('a payload with %s arrives as it was sent', async (_, payload) => {
  const [delivery] = gate.receiver.effectsOf(await send(withPayload(payload)));
  expect(JSON.stringify(delivery.payload)).toBe(JSON.stringify(JSON.parse(payload)));
});

test('a byte order mark changes nothing', async () => {
  expect((await send(`\ufeff${withPayload('{"tag":"bom"}')}\r\n`)).status).toBe('succeeded');
});

test('a body is taken up to its limit, and refused one byte past it', async () => {
  const ofSize = (bytes) => withPayload('{"tag":"big"}').padEnd(bytes);
  expect((await send(ofSize(LIMITS.bodyBytes))).status).toBe('succeeded');
  expect(await send(ofSize(LIMITS.bodyBytes + 1))).toMatchObject({ http: 413, code: 'too_large' });
});

test.each([
  ['/v1/actions/act_1?wait=56', 400],
  ['/v1/actions/act_1?wait=soon', 400],
  ['/v1/actions/%E0%A4%A', 400],
  ['/v1/actions/control', 404],
  ['/v1/nothing', 404],
])('GET %s is a %d problem', async (path, status) => {
  expect(await gate.get('agent', path)).toMatchObject({ http: status, status });
});

test('a wrong token, or none, is refused before the body is read', async () => {
  for (const who of ['stranger', undefined])
    expect(await gate.post(who, '/v1/actions', '{')).toMatchObject({ http: 401 });
});

test('an action is seen by its agent, its reviewers and auditors, and by no one else', async () => {
  const { id } = await gate.submit('post_note', { text: unique() });
  const seen = await Promise.all(
    ['agent', 'lead', 'auditor', 'other', 'treasurer'].map((who) => gate.get(who, `/v1/actions/${id}`)),
  );
  expect(seen.map(({ http }) => http)).toEqual([202, 202, 202, 404, 403]);
});

test('the OpenAPI document has every route, and no dangling reference', async () => {
  const document = await gate.get(undefined, '/openapi.json');
  const operations = Object.values(document.paths).flatMap(Object.values);
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(Object.keys(allRoutes).sort());
  const references = [...JSON.stringify(document).matchAll(/"\$ref":"#\/components\/schemas\/([^"]+)"/g)].map(
    ([, name]) => name,
  );
  expect(Object.keys(document.components.schemas)).toEqual(
    expect.arrayContaining([...references, 'ActionRequest', 'EffectRecord']),
  );
});
