import { isJsonObject } from '@deedgate/contracts';

/** Whether `actual` has all that `expected` names. Lists must have the same length and order. */
export function fits(expected: unknown, actual: unknown): boolean {
  if (Array.isArray(expected)) {
    const alike = Array.isArray(actual) && actual.length === expected.length;
    return alike && expected.every((item, index) => fits(item, actual[index]));
  }
  if (!isJsonObject(expected)) return expected === actual;
  const has = ([key, item]: [string, unknown]) =>
    isJsonObject(actual) && Object.hasOwn(actual, key) && fits(item, actual[key]);
  return isJsonObject(actual) && Object.entries(expected).every(has);
}
