import { compileExpression, ExpressionError, scopeOf } from './cel';

const args = JSON.parse(`{
  "amount": 75, "price": 2.5, "n": 1, "id": 42, "zero": 0, "huge": 1e308, "none": null, "name": "Ada Lovelace",
  "items": [{"cost": 1.5}, {"cost": 2}], "mixed": [1, "a", null, {"k": [1]}], "empty": [],
  "odd": {"constructor": "c", "__proto__": {"admin": true}, "toString": 3}
}`);
const scope = scopeOf({
  agent: 'bot',
  user: 'u1',
  tool: 'refund',
  action_id: 'act_1',
  args,
  now: Date.parse('2026-03-04T05:06:07Z'),
  before: null,
});
const evaluate = (source) => compileExpression(source).evaluate(scope);

describe('an expression', () => {
  it.each([
    ['args.amount + 1', 76],
    ['args.amount / 2', 37.5],
    ['7 / 2', 3.5],
    ['args.amount % 2', 1],
    ['-args.zero', 0],
    ['1 - (2 - 3)', 2],
    ['0x10 + 1u + 1e2 + 0.0000000001', 117.0000000001],
    ['size(args.items) * args.price', 5],
    ['args.items.size() + 1', 3],
    ['args.items[args.n].cost', 2],
    ['args.items[size(args.items) - 1]["cost"]', 2],
    ['string(args.id)', '42'],
    ["int('12') + int(args.price) + double('0.5')", 14.5],
    ['sum(args.items.map(i, i.cost))', 3.5],
    ['sum(args.empty)', 0],
    ['round(0.1 + 0.2, 2)', 0.3],
    ['round(1.005, 2) + abs(round(-2.5))', 4.01],
    ['args.items.filter(i, i.cost > 1.5)', [{ cost: 2 }]],
    ['args.items.map(i, i.cost > 1.5, i.cost * 2)', [4]],
    ['args.name.substring(args.n, args.name.indexOf(" "))', 'da'],
    ['args.name.lowerAscii().split(" ").join("-")', 'ada-lovelace'],
    ['args.name.replace("a", "$&")', 'Ad$& Lovel$&ce'],
    ['args.n > 1 ? "many" : null', null],
    ['args.?missing.orValue(3) + args.?items[?0].cost.orValue(0)', 4.5],
    ['cel.bind(x, args.amount * 2, x + x)', 300],
    ['{"a": [1, "b", null], "c": {}}', { a: [1, 'b', null], c: {} }],
    ['now + duration("1d")', '2026-03-05T05:06:07.000Z'],
    ['now - timestamp("2026-03-04T06:06:00.000000+01:00")', '7s'],
    ['now.getHours() + now.getHours("Asia/Tokyo")', 19],
    ['string(timestamp(args.id))', '1970-01-01T00:00:42.000Z'],
    ['args.odd.constructor + string(args.odd.toString)', 'c3'],
    [`'a"b' + "\\n" + r'\\d' // why`, 'a"b\n\\d'],
  ])('%s is %j', (source, value) => expect(evaluate(source)).toEqual({ ok: true, value }));

  it.each([
    'args.amount * 2 > 100',
    'args.n in [1, 2] && !(args.n in ["1"]) && args.n == 1 && args.n == 1.0 && args.n != "1"',
    'null in args.mixed && "a" in args.mixed && {"k": [1]} in args.mixed && !(2 in args.empty)',
    'before == null && args.none == null && args.name != null && args.items != null && user != null',
    'has(args.none) && !has(args.missing) && !has(before.owner) && has(args.items[0].cost)',
    '!has(args.constructor) && !("toString" in args) && has(args.odd.__proto__) && !has(args.odd.admin)',
    'args.items.all(i, i.cost > 1) && args.items.exists_one(i, i.cost == 2) && args.odd.exists(k, k == "toString")',
    'args.name.matches("(?i)^ada") && matches(args.name, r"\\w+$") && !args.name.matches("^Love")',
    'args.name.matches("^" + "A") && args.name.startsWith("Ada") && args.name.contains("Love")',
    'type(args.n) == double && type(args.name) == string && type(args.odd) == map && type(args.items) == list',
    'now - timestamp("2026-03-01") < duration("7d") && now == now && duration("60s") == duration("1m")',
    'duration("1s") != duration("2s")',
    'args.missing || true',
    '!(result.ok && false)',
  ])('%s holds', (source) => expect(compileExpression(source).test(scope)).toEqual({ ok: true, value: true }));

  it.each([
    ['args.missing > 1', /No such key: missing/],
    ['args.missing || false', /No such key/],
    ['args.toString', /No such key/],
    ['before.owner', /No such key: owner/],
    ['result == null', /"result" is not available/],
    ['args.name > 1', /types do not fit: string > double/],
    ['"n" + args.n', /string\(\)/],
    ['args.n / args.zero > 1', /Division by zero/],
    ['args.n % 0', /Division by zero/],
    ['args.huge * 10 - args.huge * 10 > 1', /finite/],
    ['double("nan") > 1', /finite/],
    ['int("9007199254740993")', /too large/],
    ['args.items[0.5]', /whole number/],
    ['args.items[2]', /index/],
    ['sum(args.mixed)', /only numbers/],
    ['"A" in args.name', /list or a map/],
    ['args.name.matches(args.name + "(")', /regexp/],
    ['timestamp("2026-03-04T05:06:07.000")', /RFC 3339/],
    ['args.?missing', /orValue/],
    ['args.?n == 1', /orValue/],
    ['args.?name in args', /orValue/],
    ['int("")', /not a number/],
  ])('%s is an error', (source, error) =>
    expect(evaluate(source)).toEqual({ ok: false, error: expect.stringMatching(error) }),
  );

  it.each([
    ['args.a ==', /Syntax error at the end/],
    ['args.a = 1', /Compare with ==/],
    ['args.a and args.b', /&&/],
    ['arg.a', /Unknown variable "arg". Did you mean "args"/],
    ['args.status == closed', /single quotes/],
    ['constructor', /Unknown variable/],
    ['user.startswith("a")', /Did you mean "startsWith"/],
    ['_equal(1, 1)', /Unknown function/],
    ['user.matches("(?=a)")', /Bad regular expression/],
    ['user.matches("\\d")', /raw string/],
    ['user > 1', /types do not fit/],
    ['args.id == 9007199254740993', /too large/],
    ['has(args)', /one field/],
    ['('.repeat(300), /too large/],
  ])('%s does not compile', (source, message) => {
    expect(() => compileExpression(source)).toThrow(ExpressionError);
    expect(() => compileExpression(source)).toThrow(message);
  });

  it('is no condition unless it gives a boolean', () => {
    expect(compileExpression('args.name').test(scope).ok).toBe(false);
  });

  it('keeps special keys as plain keys on the way out', () => {
    expect(JSON.stringify(evaluate('args.odd').value)).toBe(JSON.stringify(args.odd));
    expect(JSON.stringify(evaluate('{"__proto__": 1, "constructor": 2}').value)).toBe(
      '{"__proto__":1,"constructor":2}',
    );
  });

  it('finishes on text that stalls a backtracking matcher', () => {
    const long = scope.with({ args: { text: `${'a'.repeat(100_000)}!`, digits: '1'.repeat(100_000) } });
    expect(compileExpression('args.text.matches("^(a+)+$")').test(long)).toEqual({ ok: true, value: false });
    expect(compileExpression('duration(args.digits)').evaluate(long).ok).toBe(false);
  });

  it('reports the variables that it reads, without those that a macro binds', () => {
    expect([...compileExpression('args.list.all(result, result == user)').uses].sort()).toEqual(['args', 'user']);
  });
});

describe('a scope', () => {
  it('converts a fact once, and only when it is read', () => {
    const read = jest.fn(() => 1);
    const base = scopeOf({ user: 'u', args: Object.defineProperty({}, 'n', { get: read, enumerable: true }) });
    compileExpression('user').evaluate(base);
    expect(read).not.toHaveBeenCalled();
    expect(compileExpression('args.n + result').evaluate(base.with({ result: 2 }))).toEqual({ ok: true, value: 3 });
    expect(compileExpression('args.n').evaluate(base)).toEqual({ ok: true, value: 1 });
    expect(read).toHaveBeenCalledTimes(1);
    expect(compileExpression('result').evaluate(base).ok).toBe(false);
  });
});
