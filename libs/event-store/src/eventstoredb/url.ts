import type { Credentials } from '@eventstore/db-client';

const DEFAULT_DEADLINE_MS = 10_000;
const FORM = 'esdb://USER:PASSWORD@HOST:2113, or esdb://HOST:2113?tls=false';

export interface ServerUrl {
  /** The URL without credentials, since the client prints what it is given in warnings, errors and debug output. */
  address: string;
  credentials: Credentials;
  deadlineMs: number;
}

/** Not `new URL`, which refuses a list of hosts. No error quotes the input. */
export function parseServerUrl(url: string): ServerUrl {
  const [, scheme, userInfo, location = ''] = /^(esdb(?:\+discover)?):\/\/(?:(.*)@)?([^@]+)$/is.exec(url.trim()) ?? [];
  if (!scheme) throw new Error(`The EventStoreDB URL must look like ${FORM}`);
  const query = new URLSearchParams(location.split('?')[1]?.toLowerCase());
  const [, username, password] = /^([^:]+):(.+)$/s.exec(userInfo ?? '') ?? [];
  if (!password && query.get('tls') !== 'false')
    throw new Error(`The EventStoreDB URL needs a user and a password, or no TLS: ${FORM}`);
  return {
    address: `${scheme.toLowerCase()}://${location}`,
    // Without TLS the client sends no credentials, so empty ones do.
    credentials: { username: decode(username), password: decode(password) },
    deadlineMs: Number(query.get('defaultdeadline')) || DEFAULT_DEADLINE_MS,
  };
}

function decode(text = ''): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new Error('The user or password in the EventStoreDB URL has a stray "%". Write it as "%25".');
  }
}
