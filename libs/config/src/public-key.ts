import { createPublicKey, type KeyObject } from 'node:crypto';
import { z } from 'zod';

const ADVICE = 'must be an Ed25519 public key, as PEM, base64 or a JWK. Never give the private key';
const Jwk = z.looseObject({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string(), d: z.never().optional() });

function keyOf(pasted: unknown): KeyObject {
  if (typeof pasted !== 'string') {
    const { kty, crv, x } = Jwk.parse(pasted);
    return createPublicKey({ format: 'jwk', key: { kty, crv, x } });
  }
  if (pasted.trimStart().startsWith('{')) return keyOf(JSON.parse(pasted));
  // PEM loses its line breaks in YAML and in environment variables, so only its base64 is read.
  const base64 = z.string().regex(/^[\w+/-]+=*$/);
  const bytes = Buffer.from(base64.parse(pasted.replace(/-----(BEGIN|END) PUBLIC KEY-----|\\[rn]|\s/g, '')), 'base64');
  if (bytes.length === 32) return keyOf({ kty: 'OKP', crv: 'Ed25519', x: bytes.toString('base64url') });
  return createPublicKey({ format: 'der', type: 'spki', key: bytes });
}

function spkiPem(pasted: unknown): string | undefined {
  try {
    const key = keyOf(pasted);
    return key.asymmetricKeyType === 'ed25519' ? key.export({ type: 'spki', format: 'pem' }).toString() : undefined;
  } catch {
    return undefined;
  }
}

/** An Ed25519 key as people paste it, read as SPKI PEM. */
export const PublicKey = z.union([z.string(), z.looseObject({})]).transform((pasted, context) => {
  const pem = spkiPem(pasted);
  if (pem === undefined) context.issues.push({ code: 'custom', message: ADVICE, input: pasted });
  return pem ?? z.NEVER;
});
