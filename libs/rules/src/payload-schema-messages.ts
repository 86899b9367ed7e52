import type { ErrorObject } from 'ajv';

const MAX_ALTERNATIVES = 4;
const MAX_VALUES = 25;
const COMBINERS = new Set(['anyOf', 'oneOf', 'if', 'propertyNames']);

/** Ajv stops at the first fault, so several errors are the alternatives of an `anyOf` or `oneOf`. */
export function describeErrors(root: string, errors: ErrorObject[] | null | undefined): string {
  const all = errors ?? [];
  const specific = all.filter(({ keyword }) => !COMBINERS.has(keyword));
  const shown = (specific.length > 0 ? specific : all).slice(0, MAX_ALTERNATIVES);
  return [...new Set(shown.map((error) => describe(root, error)))].join(', or ');
}

function describe(root: string, error: ErrorObject<string, Record<string, unknown>>): string {
  const { keyword, params, instancePath, propertyName, message = 'is not valid' } = error;
  const segments = instancePath.split('/').slice(1);
  const field = root + segments.map((segment) => step(segment.replaceAll('~1', '/').replaceAll('~0', '~'))).join('');
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (typeof extra === 'string') return `${field}${step(extra)} is not a known field; leave it out`;
  if (propertyName !== undefined) return `the name of ${field}${step(propertyName)} ${message}`;
  if (keyword === 'required') return `${field}${step(String(params.missingProperty))} is required`;
  if (keyword === 'const') return `${field} must be ${JSON.stringify(params.allowedValue)}`;
  if (Array.isArray(params.allowedValues)) {
    const values = params.allowedValues.slice(0, MAX_VALUES).map((value) => JSON.stringify(value));
    return `${field} must be one of ${values.join(', ')}${params.allowedValues.length > MAX_VALUES ? ', …' : ''}`;
  }
  return `${field} ${message.replace('NOT', 'not')}`;
}

/** The sender chooses keys, so odd ones are quoted and long ones cut. */
function step(key: string): string {
  if (/^\d{1,9}$/.test(key)) return `[${key}]`;
  return /^[\w$-]{1,64}$/.test(key) ? `.${key}` : `[${JSON.stringify(key.slice(0, 64))}]`;
}
