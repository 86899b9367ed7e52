import type { Checkpoint } from '@deedgate/contracts';
import { createPublicKey, hash, sign, verify, type KeyObject } from 'node:crypto';

export type Statement = Omit<Checkpoint, 'type' | 'signatures'>;

/** Evidence that does not hold. Its message says what is wrong, and where. */
export class ProofError extends Error {}

export const keyIdOf = (publicKey: KeyObject) =>
  hash('sha256', publicKey.export({ type: 'spki', format: 'der' })).slice(0, 16);

/** Every Ed25519 public key in a PEM file. */
export function parsePublicKeys(pem: string): KeyObject[] {
  const blocks = pem.match(/-----BEGIN PUBLIC KEY-----[^-]+-----END PUBLIC KEY-----/g) ?? [];
  const keys = blocks.map((block) => createPublicKey(block)).filter((key) => key.asymmetricKeyType === 'ed25519');
  if (keys.length === 0) throw new Error('it holds no Ed25519 public key as PEM; `deedgate audit key` prints one');
  return keys;
}

const signedBytes = ({ gate_id, size, root, signed_at, subject, fingerprints }: Statement) =>
  Buffer.from(
    JSON.stringify([
      'deedgate-checkpoint-v1',
      gate_id,
      size,
      root,
      signed_at,
      subject ? [subject.stream, subject.events] : null,
      fingerprints ?? null,
    ]),
  );

/** During a rotation both keys sign, so that an auditor who holds either can verify. */
export function signCheckpoint(statement: Statement, privateKeys: readonly KeyObject[]): Checkpoint {
  const { fingerprints, ...head } = statement;
  const bytes = signedBytes(statement);
  const signatures = privateKeys.map((key) => ({
    key_id: keyIdOf(createPublicKey(key)),
    signature: sign(null, bytes, key).toString('hex'),
  }));
  return { type: 'checkpoint', ...head, signatures, ...(fingerprints === undefined ? {} : { fingerprints }) };
}

/** Passes if a trusted key signed it, and no signature in a trusted key's name is false. */
export function verifyCheckpoint(checkpoint: Checkpoint, trusted: readonly KeyObject[], name = 'The checkpoint'): void {
  const keys = new Map(trusted.map((key) => [keyIdOf(key), key]));
  if (!checkpoint.signatures.some(({ key_id }) => keys.has(key_id))) {
    const signers = checkpoint.signatures.map(({ key_id }) => key_id).join(', ');
    throw new ProofError(`${name} is signed by key ${signers}, but the keys given are ${[...keys.keys()].join(', ')}.`);
  }
  const bytes = signedBytes(checkpoint);
  for (const { key_id, signature } of checkpoint.signatures) {
    const key = keys.get(key_id);
    if (key && !verify(null, bytes, key, Buffer.from(signature, 'hex'))) {
      throw new ProofError(`${name} was changed after it was signed: the signature of key ${key_id} does not match.`);
    }
  }
}
