import fc from 'fast-check';
import { matchesPattern } from './patterns';

describe('matchesPattern', () => {
  it('agrees with the equivalent regular expression', () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
    const agrees = fc.property(text('a', '.', '*'), text('a', '.', 'b'), (pattern, name) => {
      const regex = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
      expect(matchesPattern([pattern], name)).toBe(regex.test(name));
    });
    fc.assert(agrees, { numRuns: 2000 });
  });

  it('needs one pattern of the list to fit', () => {
    expect(matchesPattern(['list_*', 'get_*'], 'get_ticket')).toBe(true);
    expect(matchesPattern([], 'get_ticket')).toBe(false);
  });
});
