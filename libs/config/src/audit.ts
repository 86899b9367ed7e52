import { createPrivateKey, type KeyObject } from 'node:crypto';
import { z } from 'zod';

function ed25519KeyOf(pasted: string): KeyObject | undefined {
  // PEM loses its line breaks in YAML and in environment variables, so only its base64 is read.
  const der = Buffer.from(pasted.replace(/-----(BEGIN|END) PRIVATE KEY-----|\\[rn]|\s/g, ''), 'base64');
  try {
    const key = createPrivateKey({ format: 'der', type: 'pkcs8', key: der });
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}

const SigningKey = z.string().transform((pasted, context) => {
  const key = ed25519KeyOf(pasted);
  const message = 'must be an Ed25519 private key as PEM, such as "openssl genpkey -algorithm ed25519" prints';
  if (!key) context.issues.push({ code: 'custom', message, input: undefined });
  return key ?? z.NEVER;
});

/** Every key in the list signs each checkpoint. With none, the gate makes a key in its data folder. */
export const AuditConfig = z
  .strictObject({
    signing_key: z.union([SigningKey.transform((only) => [only]), z.array(SigningKey).min(1)]).default([]),
  })
  .prefault({});
export type AuditConfig = z.infer<typeof AuditConfig>;
