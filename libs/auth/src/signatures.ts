import { createHmac, createSecretKey, timingSafeEqual } from 'node:crypto';

/** Compares in a time that says nothing of where the two differ. */
export function isSameSecret(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

export const webhookKeyOf = (secret: string) => secret.slice('whsec_'.length);

/**
 * Gives the headers of a JSON message as Standard Webhooks prescribes, with a signature for each `whsec_…` secret, and
 * adds those to `signatures`. The standard's own library hashes in JavaScript, which is too slow for every effect.
 */
export function webhookSigner(secrets: string[]) {
  const keys = secrets.map((secret) => createSecretKey(webhookKeyOf(secret), 'base64'));
  return (id: string, body: string, signatures: string[] = []): Record<string, string> => {
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signed = `${id}.${timestamp}.${body}`;
    const made = keys.map((key) => createHmac('sha256', key).update(signed).digest('base64'));
    signatures.push(...made);
    return {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': `v1,${made.join(' v1,')}`,
    };
  };
}
