import { LIMITS, parseRequestJson, parseResultJson, Problem } from '@deedgate/contracts';
import fc from 'fast-check';
import { damaged, seeded } from './inputs';

/** A literal's exact value, as a whole number and a power of ten. */
function exactly(literal) {
  const [, whole, fraction = '', exponent = '0'] = /^(-?\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/i.exec(literal);
  return { digits: BigInt(whole + fraction), power: Number(exponent) - fraction.length };
}

/** Whether the receiver would get the same number, worked out with no floating point but the reading itself. */
function survives(literal) {
  const value = Number(literal);
  if (!Number.isFinite(value)) return false;
  if (/^-?\d+$/.test(literal)) return BigInt(literal.replace('-', '')) < 2n ** 53n;
  const both = [literal, JSON.stringify(value)].map(exactly);
  const least = Math.min(...both.map(({ power }) => power));
  const [sent, received] = both.map(({ digits, power }) => digits * 10n ** BigInt(power - least));
  return sent === received;
}

const literals = fc.oneof(
  fc.stringMatching(/^-?(0|[1-9]\d{0,18})(\.\d{1,18}0{0,3})?([eE][-+]?[0-3]?\d{1,2})?$/, { size: 'medium' }),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  fc.bigInt(-9n, 9n).map((offset) => String(2n ** 53n + offset)),
);

test('a number is kept if it arrives exactly, and else is refused in a request and quoted in a result', () => {
  const kept = new Set();
  const property = fc.property(literals, (literal) => {
    const body = `{"n":[${literal},"${literal}",${literal}]}`;
    const value = survives(literal) ? Number(literal) : literal;
    kept.add(value !== literal);
    expect(parseResultJson(body)).toEqual({ n: [value, literal, value] });
    if (value === literal) expect(() => parseRequestJson(body)).toThrow('n.0: is a number that would be rounded');
    else expect(parseRequestJson(body)).toEqual({ n: [value, literal, value] });
  });
  fc.assert(property, seeded(2000));
  expect(kept.size).toBe(2);
});

// Trimming these zeros with a pattern that backtracks would take hours.
test('a number as long as the longest reply is judged', () => {
  const literal = `1.${'0'.repeat(12 * LIMITS.resultBytes)}1`;
  expect(parseResultJson(literal) === literal).toBe(true);
});

test('damaged JSON is read as JSON.parse reads it, or is refused', () => {
  const property = fc.property(damaged('{"a":[1,2.5,{"b":"é\\n\\u00e9"}],"ab":null,"c":true}'), (bytes) => {
    let value;
    try {
      value = parseRequestJson(String(bytes));
    } catch (error) {
      return expect(error).toBeInstanceOf(Problem);
    }
    expect(value).toEqual(JSON.parse(String(bytes)));
  });
  fc.assert(property, seeded(1000));
});
