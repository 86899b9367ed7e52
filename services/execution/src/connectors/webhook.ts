import { durationMs } from '@deedgate/contracts';
import { createHmac, createSecretKey } from 'node:crypto';
import type { Call } from './connector';
import { exchange, openPool, outcomeOf } from './exchange';
import type { ConfigOf, Provider } from './provider';
import { MASK, secretsInUrl } from './secrets';

const bodyOf = (call: Call) => ({
  request_id: call.requestId,
  tool: call.operation,
  payload: call.payload,
  user_id: call.userId,
});

const headersOf = (key: string, timestamp: string, signature: string) => ({
  'content-type': 'application/json',
  'idempotency-key': key,
  'webhook-id': key,
  'webhook-timestamp': timestamp,
  'webhook-signature': signature,
});

const unixTime = () => String(Math.floor(Date.now() / 1000));

/** POSTs each call to the user's own endpoint, signed as Standard Webhooks prescribes. */
export function openWebhook(config: ConfigOf<'webhook'>): Provider {
  const pool = openPool(config.url);
  const { pathname, search } = new URL(config.url);
  const encodedKeys = config.secret.map((secret) => secret.slice('whsec_'.length));
  const keys = encodedKeys.map((key) => createSecretKey(key, 'base64'));

  return {
    secrets: [...config.secret, ...encodedKeys, ...secretsInUrl(config.url)],
    keyLifetimeMs: config.idempotent ? durationMs(config.key_lifetime) : 0,
    call(call, timeoutMs, signatures) {
      const body = JSON.stringify(bodyOf(call));
      const timestamp = unixTime();
      const signed = `${call.key}.${timestamp}.${body}`;
      for (const key of keys) signatures.push(createHmac('sha256', key).update(signed).digest('base64'));
      const headers = headersOf(call.key, timestamp, `v1,${signatures.join(' v1,')}`);
      return exchange(pool, { method: 'POST', path: pathname + search, headers, body }, timeoutMs).then(outcomeOf);
    },
    describe: (call) => ({
      method: 'POST',
      url: config.url,
      headers: headersOf(call.key, unixTime(), MASK),
      body: bodyOf(call),
    }),
    close: () => pool.destroy(),
  };
}
