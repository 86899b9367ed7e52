import { webhookSigner } from '@deedgate/auth';
import type { NoticesConfig } from '@deedgate/config';
import { type Action, fields } from '@deedgate/contracts';
import { type Channel, codeOf, SEND_TIMEOUT_MS, SendFailure } from './channel';
import type { Occasion } from './occasion';
import { headlineOf, linkTo, requestFields, standingOf } from './wording';

const bodyOf = (action: Action, { reason, roles }: Occasion, publicUrl: string) =>
  JSON.stringify({
    type: `notice.${reason}`,
    timestamp: action.updated_at,
    data: {
      action_id: action.id,
      status: action.status,
      digest: action.digest,
      roles,
      url: linkTo(publicUrl, action),
      title: headlineOf(reason, action),
      text: `${standingOf(action)}\n\n${fields(requestFields(action))}`,
    },
  });

/** POSTs each notice, signed as Standard Webhooks prescribes. */
export function webhookChannel({ url, secret }: NonNullable<NoticesConfig['webhook']>, publicUrl: string): Channel {
  const sign = webhookSigner(secret);

  async function send(id: string, body: string): Promise<void> {
    const headers = sign(id, body);
    const signal = AbortSignal.timeout(SEND_TIMEOUT_MS);
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal }).catch(
      (error: unknown) => Promise.reject(new SendFailure(codeOf(error))),
    );
    await response.body?.cancel();
    if (!response.ok) throw new SendFailure(`HTTP ${response.status}`);
  }

  return {
    name: 'webhook',
    deliveries: (action, occasion) =>
      occasion
        ? [{ to: 'webhook', version: occasion.key, send: (id) => send(id, bodyOf(action, occasion, publicUrl)) }]
        : [],
  };
}
