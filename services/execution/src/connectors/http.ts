import { durationMs, isJsonObject, type Json, type JsonObject } from '@deedgate/contracts';
import type { Call } from './connector';
import { exchange, openPool, outcomeOf } from './exchange';
import { operationOf, Refusal } from './operations';
import type { ConfigOf, Provider } from './provider';
import { MASK, secretsAmong, secretsInUrl } from './secrets';

type Config = ConfigOf<'http'>;

const PLACEHOLDER = /\{([\w-]+)\}/g;
const CONTENT_TYPES = { json: 'application/json', form: 'application/x-www-form-urlencoded' };

const argument = (args: JsonObject, name: string) => (Object.hasOwn(args, name) ? args[name] : undefined);

function asText(name: string, value: Json | undefined): string {
  if (value === undefined || typeof value === 'object')
    throw new Refusal(`${name}: must be text, a number or a boolean`);
  return String(value);
}

/** Servers resolve "." and ".." even when encoded, some after decoding "/" or "\", so these cannot be sent at all. */
function pathOf(template: string, args: JsonObject): string {
  const segments = template.split('/').map((segment) => {
    let filled = '';
    const encoded = segment.replace(PLACEHOLDER, (_, name: string) => {
      const value = asText(name, argument(args, name));
      if (value === '') throw new Refusal(`${name}: must not be empty`);
      filled = name;
      return encodeURIComponent(value);
    });
    if (filled && encoded.split(/%2F|%5C/).some((part) => /^\.\.?(%3B|$)/.test(part))) {
      throw new Refusal(`${filled}: "." and ".." cannot stand in a path`);
    }
    return encoded;
  });
  return segments.join('/');
}

/** A placeholder that stands alone keeps its argument's type, and is left out with it. Arguments are never read as templates. */
function fill(template: Json, args: JsonObject): Json | undefined {
  if (typeof template === 'string') {
    const [, alone] = /^\{([\w-]+)\}$/.exec(template) ?? [];
    if (alone) return argument(args, alone);
    return template.replace(PLACEHOLDER, (_, name: string) => asText(name, argument(args, name)));
  }
  if (Array.isArray(template)) return template.map((item) => fill(item, args)).filter((item) => item !== undefined);
  if (!isJsonObject(template)) return template;
  const entries = Object.entries(template).flatMap(([key, item]): [string, Json][] => {
    const value = fill(item, args);
    return value === undefined ? [] : [[key, value]];
  });
  return Object.fromEntries(entries);
}

/** A list repeats its key. */
function formOf(fields: Json | undefined): string {
  if (!isJsonObject(fields)) throw new Refusal('A form must be a map of fields.');
  const pair = (key: string, value: Json) => `${encodeURIComponent(key)}=${encodeURIComponent(asText(key, value))}`;
  return Object.entries(fields)
    .flatMap(([key, value]) => (value === null ? [] : [value].flat().map((item) => pair(key, item))))
    .join('&');
}

function remaining(args: JsonObject, templates: Json[]): JsonObject {
  const used = new Set([...JSON.stringify(templates).matchAll(PLACEHOLDER)].map(([, name]) => name));
  return Object.fromEntries(Object.entries(args).filter(([name]) => !used.has(name)));
}

function requestOf(config: Config, call: Call) {
  const { method, path, query, body: template, encoding } = operationOf(config.operations, call);
  const base = new URL(config.url);
  const search = [base.search.slice(1), formOf(fill(query, call.payload))].filter(Boolean).join('&');
  let body: Json | undefined;
  if (template === 'remaining') body = remaining(call.payload, [path, query]);
  else if (template !== undefined) body = fill(template, call.payload);

  const headers: Record<string, string> = { accept: 'application/json', 'user-agent': 'deedgate' };
  if (body !== undefined) headers['content-type'] = CONTENT_TYPES[encoding];
  for (const [name, value] of Object.entries(config.headers)) headers[name.toLowerCase()] = value;
  if (config.idempotency_header) headers[config.idempotency_header.toLowerCase()] = call.key;
  return {
    method,
    path: base.pathname.replace(/\/$/, '') + pathOf(path, call.payload) + (search && `?${search}`),
    headers,
    ...(body !== undefined && { body: encoding === 'form' ? formOf(body) : JSON.stringify(body) }),
  };
}

/** Calls any REST API. The arguments fill in a declared request, and can change neither its host nor its shape. */
export function openHttp(config: Config): Provider {
  const pool = openPool(config.url);
  return {
    secrets: [...secretsAmong(Object.entries(config.headers)), ...secretsInUrl(config.url)],
    keyLifetimeMs: config.idempotency_header ? durationMs(config.key_lifetime) : 0,
    call: (call, timeoutMs) => exchange(pool, requestOf(config, call), timeoutMs).then(outcomeOf),
    describe(call) {
      const { path, headers, ...request } = requestOf(config, call);
      for (const name of Object.keys(config.headers)) headers[name.toLowerCase()] = MASK;
      return { ...request, url: new URL(config.url).origin + path, headers };
    },
    close: () => pool.destroy(),
  };
}
