import { CONSOLE_HEADER } from '@deedgate/contracts';
import { parseSetCookie } from 'cookie';

/** A stand-in for the console in a browser: it keeps cookies, and sends the console's header. */
export function browserAt(gate, cookies = new Map()) {
  async function call(method, path, body, headers = {}) {
    const cookie = Array.from(cookies, (pair) => pair.join('=')).join('; ');
    const all = Object.entries({ [CONSOLE_HEADER]: '1', cookie, ...headers }).filter(([, value]) => value);
    const response = await fetch(gate.url + path, { method, headers: all, body: body && JSON.stringify(body) });
    const set = response.headers.getSetCookie().map((line) => parseSetCookie(line));
    for (const { name, value } of set) {
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return Object.defineProperties(await response.json(), { http: { value: response.status }, set: { value: set } });
  }
  return {
    cookies,
    get: (path, headers) => call('GET', path, undefined, headers),
    post: (path, body = {}, headers = {}) => call('POST', path, body, headers),
    me: () => call('GET', '/v1/me'),
    /** Someone who has copied the cookies as they are now. */
    copy: (to = gate) => browserAt(to, new Map(cookies)),
  };
}
