import type { Json } from '@deedgate/contracts';
import { unescape } from 'node:querystring';

export const MASK = '[secret]';

/** Masking anything shorter would garble ordinary words and numbers. */
const SHORTEST = 6;

/** A secret as it stands in a URL, and in JSON that was kept as text (PHP escapes "/", and .NET "+"). */
export function escapedForms(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [secret, encodeURIComponent(secret), inJson, inJson.replaceAll('/', '\\/'), inJson.replaceAll('+', '\\u002B')];
}

/** Every form in which a provider is likely to echo these secrets, longest first. */
export function formsOf(secrets: string[]): string[] {
  const base64 = (text: string) => Buffer.from(text).toString('base64').replace(/=+$/, '');
  const forms = secrets
    .filter((secret) => secret.length >= SHORTEST)
    .flatMap((secret) => [secret, base64(secret), base64(`${secret}:`)])
    .flatMap(escapedForms);
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

export const scrubText = (text: string, forms: string[]) =>
  forms.reduce((clean, form) => clean.replaceAll(form, MASK), text);

export function scrub(value: Json, forms: string[]): Json {
  if (typeof value === 'string') return scrubText(value, forms);
  if (typeof value === 'number') return forms.includes(String(value)) ? MASK : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => scrub(item, forms));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [scrubText(key, forms), scrub(item, forms)]));
}

const looksRandom = (value: string) => /^(?![/.~])(?=.*\d)(?=.*[a-z])[\w+/=.~-]{16,}$/i.test(value);

/** A URL's password, and whatever in its path or query looks like a token. */
export function secretsInUrl(url: string): string[] {
  const { password, pathname, searchParams } = new URL(url);
  return [password, unescape(password), ...[...pathname.split('/'), ...searchParams.values()].filter(looksRandom)];
}
