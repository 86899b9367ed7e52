import { CONSOLE_HEADER } from '@deedgate/contracts';
import { parseSetCookie } from 'cookie';

/** A stand-in for the console in a browser: it keeps cookies, and sends its session's secret. */
export function browserAt(gate, cookies = new Map(), secret = 'none') {
  async function call(method, path, body, headers = {}) {
    const cookie = Array.from(cookies, (pair) => pair.join('=')).join('; ');
    const all = Object.entries({ [CONSOLE_HEADER]: secret, cookie, ...headers }).filter(([, value]) => value);
    const response = await fetch(gate.url + path, { method, headers: all, body: body && JSON.stringify(body) });
    const set = response.headers.getSetCookie().map((line) => parseSetCookie(line));
    for (const { name, value } of set) {
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    const reply = await response.json();
    secret = reply.secret ?? secret;
    return Object.defineProperties(reply, { http: { value: response.status }, set: { value: set } });
  }
  return {
    cookies,
    get: (path, headers) => call('GET', path, undefined, headers),
    post: (path, body = {}, headers = {}) => call('POST', path, body, headers),
    me: () => call('GET', '/v1/me'),
    /** Someone who has copied the cookies and the secret as they are now. */
    copy: (to = gate) => browserAt(to, new Map(cookies), secret),
  };
}
