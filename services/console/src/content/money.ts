import type { JsonObject } from '@deedgate/contracts';

const AMOUNT = /(^|_)(amount|total|price|balance|cents)(_minor)?$/i;
const MINOR_UNITS = /(^|[\W_])(cents|minor|smallest)($|[\W_])/i;
const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

/**
 * A field as money, where its name says that it is. Nothing is rounded, and a number counts as cents only where its
 * name or the tool's description of it says so. A whole number of unstated unit gets no decimals, which would state one.
 */
export function moneyIn(object: JsonObject, key: string, description = ''): string | undefined {
  const [amount, code] = [object[key], object.currency];
  if (typeof amount !== 'number' || !AMOUNT.test(key)) return undefined;
  const currency = typeof code === 'string' && CURRENCIES.has(code.toUpperCase()) ? code.toUpperCase() : undefined;
  const minor = MINOR_UNITS.test(key) || MINOR_UNITS.test(description);
  const written = (value: number, decimals: number) =>
    value.toLocaleString('en', { minimumFractionDigits: decimals, maximumFractionDigits: 20 });
  if (amount !== 0 && Math.abs(amount) < 1e-3) return undefined;
  if (!currency && minor) return `${written(amount, 0)} ${/cents/i.test(key) ? 'cents' : 'minor units'}`;
  if (!currency) return written(amount, Number.isInteger(amount) ? 0 : 2);

  const { maximumFractionDigits: decimals = 2 } = new Intl.NumberFormat('en', {
    style: 'currency',
    currency,
  }).resolvedOptions();
  if (minor && !Number.isInteger(amount)) return undefined;
  if (minor) return `${written(amount / 10 ** decimals, decimals)} ${currency}`;
  return `${written(amount, Number.isInteger(amount) ? 0 : decimals)} ${currency}`;
}
