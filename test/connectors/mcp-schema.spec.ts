import { compareSchemas } from '../../services/execution/src/connectors/mcp-schema';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const [string, number] = [{ type: 'string' }, { type: 'number' }];
const tree = (leaf) => ({
  $ref: '#/$defs/node',
  $defs: { node: object({ leaf, children: { type: 'array', items: { $ref: '#/$defs/node' } } }) },
});

test.each([
  ['gives no schema', { type: 'object' }, object({ a: string }, { required: ['a'] })],
  [
    'has other descriptions and order',
    object({ a: { ...string, description: 'x' }, b: number }),
    object({ b: number, a: string }),
  ],
  [
    'narrows to a pattern and a bound',
    object({ a: { ...string, pattern: '^a', maxLength: 3 } }),
    object({ a: string }),
  ],
  [
    'narrows to some values',
    object({ a: { enum: ['x'] } }),
    object({ a: { anyOf: [{ const: 'y' }, { const: 'x' }] } }),
  ],
  ['drops null', object({ a: string }), object({ a: { type: ['string', 'null'] } })],
  ['says number for integer', object({ a: number }), object({ a: { type: 'integer' } })],
  ['has a server that takes anything', object({ a: string }), { type: 'object' }],
  ['refers to itself', tree(string), tree(string)],
])('a rulebook that %s matches', (_, rulebook, server) => {
  expect(compareSchemas(rulebook, server)).toEqual({ unlisted: [] });
});

test.each([
  ['"dry_run" is no longer an argument', object({ dry_run: { type: 'boolean' } }), object({})],
  ['"a" is now of type "number"', object({ a: string }), object({ a: number })],
  ['"a" no longer takes "y"', object({ a: { enum: ['x', 'y'] } }), object({ a: { enum: ['x'] } })],
  ['"a" has another default', object({ a: { default: true } }), object({ a: { default: false } })],
  ['"b" is now required', object({ a: string }), object({ a: string, b: string }, { required: ['b'] })],
  ['"leaf" is now of type "number"', tree(string), tree(number)],
])('%s', (conflict, rulebook, server) => {
  expect(compareSchemas(rulebook, server).conflict).toBe(conflict);
});

test('optional arguments that the rulebook omits are listed wherever they stand', () => {
  const schema = (edit) =>
    object(
      { one: { $ref: '#/$defs/edit' }, many: { items: { $ref: '#/$defs/edit' } } },
      { $defs: { edit: object({ edit }) } },
    );
  expect(compareSchemas(schema(object({})), schema(object({ force: string }))).unlisted).toEqual([
    ['one', 'edit', 'force'],
    ['many', null, 'edit', 'force'],
  ]);
});
