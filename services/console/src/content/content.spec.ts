import { changesBetween, expectedChanges } from './changes';
import { easilyMissed } from './leaves';
import { moneyIn } from './money';

describe('money', () => {
  it.each([
    [{ amount: 1284.5, currency: 'usd' }, 'amount', undefined, '1,284.50 USD'],
    [{ amount: 10.005, currency: 'EUR' }, 'amount', undefined, '10.005 EUR'],
    [{ amount: 4200, currency: 'usd' }, 'amount', undefined, '4,200 USD'],
    [{ amount: 4200, currency: 'usd' }, 'amount', 'In the smallest unit of the currency', '42.00 USD'],
    [{ amount_cents: 4200, currency: 'usd' }, 'amount_cents', undefined, '42.00 USD'],
    [{ amount_minor: 4200, currency: 'jpy' }, 'amount_minor', undefined, '4,200 JPY'],
    [{ amount_cents: 4200 }, 'amount_cents', undefined, '4,200 cents'],
    [{ amount: -12.5 }, 'amount', undefined, '-12.50'],
    [{ amount: 12, currency: 'points' }, 'amount', undefined, '12'],
    [{ amount: 1e-25 }, 'amount', undefined, undefined],
    [{ quantity: 3, currency: 'usd' }, 'quantity', undefined, undefined],
    [{ amount: '12' }, 'amount', undefined, undefined],
  ])('%j, %s described as %s, reads %s', (object, key, description, shown) => {
    expect(moneyIn(object, key, description)).toBe(shown);
  });
});

describe('changes', () => {
  it('finds what was changed, added and removed, at any depth', () => {
    expect(changesBetween({ a: { b: 1, c: [1, 2] }, same: 1 }, { a: { b: '1', c: [1] }, d: {}, same: 1 })).toEqual([
      { path: 'a.b', from: 1, to: '1' },
      { path: 'a.c[1]', from: 2 },
      { path: 'd', to: {} },
    ]);
  });

  it('does not let a key with a dot hide a change to the path that it resembles', () => {
    expect(changesBetween({ a: { b: 1 }, 'a.b': 0 }, { a: { b: 2 }, 'a.b': 0 })).toEqual([
      { path: 'a.b', from: 1, to: 2 },
    ]);
  });

  it('takes the old value from an undo that restores it', () => {
    const action = {
      action_type: 'write_file',
      payload: { path: 'a.txt', content: 'new' },
      before: { text: 'old' },
      undo: { tool: 'write_file', args: { path: 'a.txt', content: 'old' } },
    };
    expect(expectedChanges(action)).toEqual([{ path: 'content', from: 'old', to: 'new' }]);
  });

  it('does not present an amount as replacing the state, or an opposite amount as the old value', () => {
    const action = {
      action_type: 'adjust',
      payload: { amount: 5 },
      before: { amount: 200 },
      undo: { tool: 'adjust', args: { amount: -5 } },
    };
    expect(expectedChanges(action)).toEqual([]);
  });
});

describe('what a reader could miss', () => {
  it('counts hidden characters in keys and values', () => {
    expect(easilyMissed({ 'to\u200b': ['a\u202eb'], n: 1 })).toEqual({ hidden: 2 });
  });

  it('counts a text as long when blank lines push its end off the screen', () => {
    expect(easilyMissed({ note: `Hello${'\n'.repeat(100)}end` }).longest).toBe(108);
  });
});
