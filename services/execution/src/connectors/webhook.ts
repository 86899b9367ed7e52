import { webhookKeyOf, webhookSigner } from '@deedgate/auth';
import { durationMs } from '@deedgate/contracts';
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

/** POSTs each call to the user's own endpoint, signed as Standard Webhooks prescribes. */
export function openWebhook(config: ConfigOf<'webhook'>): Provider {
  const pool = openPool(config.url);
  const { pathname, search } = new URL(config.url);
  const sign = webhookSigner(config.secret);

  return {
    secrets: [...config.secret, ...config.secret.map(webhookKeyOf), ...secretsInUrl(config.url)],
    keyLifetimeMs: config.idempotent ? durationMs(config.key_lifetime) : 0,
    call(call, timeoutMs, signatures) {
      const body = JSON.stringify(bodyOf(call));
      const headers = sign(call.key, body, signatures);
      headers['idempotency-key'] = call.key;
      return exchange(pool, { method: 'POST', path: pathname + search, headers, body }, timeoutMs).then(outcomeOf);
    },
    describe: (call) => ({
      method: 'POST',
      url: config.url,
      headers: { ...sign(call.key, ''), 'idempotency-key': call.key, 'webhook-signature': MASK },
      body: bodyOf(call),
    }),
    close: () => pool.destroy(),
  };
}
