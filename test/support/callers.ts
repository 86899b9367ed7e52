import { randomUUID } from 'node:crypto';
import { tokenOf } from './desk-config';

export const unique = (prefix = 'x') => `${prefix}-${randomUUID().slice(0, 8)}`;

/** Plain HTTP calls to a gate. Each resolves with the reply's JSON, and its HTTP status as the hidden field `http`. */
export function callersOf(urlOf) {
  async function call(who, method, path, body) {
    const response = await fetch(urlOf() + path, {
      method,
      headers: who ? { authorization: `Bearer ${tokenOf(who)}`, 'content-type': 'application/json' } : {},
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const json = JSON.parse(await response.text());
    return Object.defineProperties(json, { http: { value: response.status }, headers: { value: response.headers } });
  }
  const get = (who, path) => call(who, 'GET', path);
  const post = (who, path, body = {}) => call(who, 'POST', path, body);

  return {
    call,
    get,
    post,
    /** Submits for the user `ann`, and waits until the action is settled or needs a person. */
    submit: (action_type, payload, { as = 'agent', wait = 30, ...more } = {}) =>
      post(as, `/v1/actions?wait=${wait}`, {
        action_type,
        payload,
        user_id: 'ann',
        evidence_refs: ['ticket_1'],
        ...more,
      }),
    approve: (action, { as = 'lead', wait = 30, ...more } = {}) =>
      post(as, `/v1/reviews/${action.id}?wait=${wait}`, { decision: 'approved', digest: action.digest, ...more }),
    reject: (action, { as = 'lead', ...more } = {}) =>
      post(as, `/v1/reviews/${action.id}`, { decision: 'rejected', digest: action.digest, ...more }),
    /** The action as an auditor sees it now. */
    look: (action) => get('auditor', `/v1/actions/${action.id}`),
    settled: (action) => get('auditor', `/v1/actions/${action.id}?wait=50`),
  };
}
