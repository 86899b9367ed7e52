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
  if (forms.length === 0) return value;
  if (typeof value === 'string') return scrubText(value, forms);
  if (typeof value === 'number') return forms.includes(String(value)) ? MASK : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => scrub(item, forms));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [scrubText(key, forms), scrub(item, forms)]));
}

const SECRET_NAME = /auth|token|secret|key|pass|pwd|credential|cookie|session|signature|^sig$|^code$/i;

/** A UUID, or a long run of letters and digits, that is not a file's path. */
const looksRandom = (value: string) =>
  /^[^\s/.~]\S*$/.test(value) &&
  (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value) ||
    value.split(/[^a-z\d]/i).some((run) => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run)));

/** The credentials inside `Bearer …`, `Basic …` or a list of cookies. */
function partsOf(value: string): string[] {
  const [, scheme = '', credential = ''] = /^(\w+) +(\S+)$/.exec(value) ?? [];
  if (/^basic$/i.test(scheme)) {
    const [user = '', ...rest] = Buffer.from(credential, 'base64').toString().split(':');
    return [credential, looksRandom(user) || !rest[0] ? user : '', rest.join(':')];
  }
  return credential ? [credential] : [value, ...value.split(/[;=]\s*/).filter(looksRandom)];
}

/**
 * The secrets among headers, variables or flags, told by name or by look. Not all are masked, since some hold a folder
 * or an account's name that results must be able to show.
 */
export function secretsAmong(settings: [name: string, value: string][]): string[] {
  return settings.flatMap(([name, value]) => {
    if (/^[a-z][\w+.-]*:\/\//i.test(value) && URL.canParse(value)) return secretsInUrl(value);
    return SECRET_NAME.test(name) || looksRandom(value) || /^(bearer|basic) /i.test(value) ? partsOf(value) : [];
  });
}

/** A URL's password, and whatever in its path or query looks like a token. */
export function secretsInUrl(url: string): string[] {
  const { username, password, pathname, searchParams } = new URL(url);
  const tokens = [username, ...pathname.split('/')].filter(looksRandom);
  return [password, unescape(password), ...tokens, ...secretsAmong([...searchParams])];
}
