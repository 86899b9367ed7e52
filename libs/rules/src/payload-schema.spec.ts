import { z } from 'zod';
import { compilePayloadSchema } from './payload-schema';

const field = (schema, value) => compilePayloadSchema({ type: 'object', properties: { f: schema } })({ f: value });

describe('a payload schema', () => {
  it.each([
    [{ type: 'number' }, 5, '5', 'payload.f must be number'],
    [{ required: ['constructor'] }, { constructor: 1 }, {}, 'payload.f.constructor is required'],
    [{ additionalProperties: false }, {}, { 'a b': 1 }, 'payload.f["a b"] is not a known field; leave it out'],
    [{ items: { enum: ['a', 1] } }, ['a'], [1, 2], 'payload.f[1] must be one of "a", 1'],
    [{ items: [{ const: 1 }] }, [1, 2], [2], 'payload.f[0] must be 1'],
    [{ prefixItems: [{ const: 1 }] }, [1, 2], [2], 'payload.f[0] must be 1'],
    [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, null, 1, 'payload.f must be string, or payload.f must be null'],
    [{ format: 'date' }, '2026-02-28', '2026-02-30', 'payload.f must match format "date"'],
    [{ format: 'url' }, 'https://example.com/a', 'example', 'payload.f must match format "url"'],
    [{ format: 'byte' }, 'YQ==', '!\n\n!', 'payload.f must match format "byte"'],
    [{ multipleOf: 0.01 }, 1234567.89, 0.015, 'payload.f must be multiple of 0.01'],
    [{ pattern: '^\\u00e9\\d$' }, 'é1', 'é1\n', 'payload.f must match pattern "^\\u00e9\\d$"'],
    [{ pattern: '^(?=.*[)])(?!a).+$' }, 'b)', 'a)', 'payload.f must match pattern "^(?=.*[)])(?!a).+$"'],
    [
      { uniqueItems: true },
      [1, '1', { valueOf: 1 }, { valueOf: 2 }],
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
      'payload.f must not hold the same item twice',
    ],
  ])('%j', (schema, good, bad, message) => {
    expect(field(schema, good)).toBeUndefined();
    expect(field(schema, bad)).toBe(message);
  });

  it.each(['draft-7', 'draft-2020-12'])('reads what zod writes as %s', (target) => {
    const shape = z.object({ to: z.email(), id: z.uuid().optional(), at: z.iso.datetime().optional() });
    const check = compilePayloadSchema(JSON.parse(JSON.stringify(z.toJSONSchema(shape, { target }))));
    expect(check({ to: 'a@example.com', at: '2026-01-01T00:00:00Z' })).toBeUndefined();
    expect(check({ to: 'a..b@example.com' })).toMatch(/^payload.to must match/);
  });

  it('follows references, and keeps schemas with one $id apart', () => {
    const tree = (type) => ({
      $id: 'https://example.com/tree',
      $defs: { leaf: { type } },
      properties: { leaf: { $ref: '#/$defs/leaf' }, next: { $ref: '#' } },
    });
    expect(compilePayloadSchema(tree('string'))({ next: { leaf: 1 } })).toBe('payload.next.leaf must be string');
    expect(compilePayloadSchema(tree('number'))({ next: { leaf: 1 } })).toBeUndefined();
  });

  it('accepts annotations and leaves the payload as it is', () => {
    const payload = { extra: 1 };
    const path = { default: 'a', format: 'path', 'x-mcp.header': 1, example: 'a', title: 'Path', deprecated: true };
    expect(compilePayloadSchema({ properties: { path } })(payload)).toBeUndefined();
    expect(payload).toEqual({ extra: 1 });
  });

  it('finishes on large input', () => {
    const items = Array.from({ length: 40_000 }, (_, index) => [index]);
    expect(field({ uniqueItems: true }, items)).toBeUndefined();
    expect(field({ pattern: '^(a+)+$' }, `${'a'.repeat(100_000)}!`)).toMatch(/pattern/);
  });

  it.each([
    [{ requird: ['a'] }, /Unknown keyword "requird". Did you mean "required"/],
    [{ properties: { a: { maxlength: 1 } } }, /Did you mean "maxLength"/],
    [{ properties: { a: { type: 'text' } } }, /schema.properties.a.type must be one of/],
    [{ properties: { a: { required: true } } }, /schema.properties.a.required must be array/],
    [{ pattern: '(a)\\1' }, /backreference/],
    [{ $ref: '#/$defs/missing' }, /resolve reference/],
    [{ $schema: 'https://example.com/mine' }, /unknown dialect/],
    [{ $async: true }, /\$async/],
  ])('refuses %j', (schema, message) => expect(() => compilePayloadSchema(schema)).toThrow(message));
});
