import { KEY_STREAM_PREFIX, type Sealed } from '@deedgate/contracts';
import { type EventStore, NO_STREAM } from '@deedgate/event-store';
import { LRUCache } from 'lru-cache';
import {
  createCipheriv,
  createDecipheriv,
  createSecretKey,
  type KeyObject,
  randomBytes,
  randomUUID,
} from 'node:crypto';
import { z } from 'zod';

const CIPHER = 'aes-256-gcm';
const TAG_BYTES = 16;
const StoredKey = z.object({ key_id: z.string(), key: z.base64() });

export interface DataKey {
  subject: string;
  id: string;
  material: KeyObject;
}

/** An event's id is random and is used once, so it serves as the nonce, and ties the ciphertext to its event. */
export function seal(key: DataKey, eventId: string, secret: object): Sealed {
  const cipher = createCipheriv(CIPHER, key.material, eventId);
  const bytes = Buffer.concat([cipher.update(JSON.stringify(secret), 'utf8'), cipher.final(), cipher.getAuthTag()]);
  return { subject: key.subject, key_id: key.id, ciphertext: bytes.toString('base64') };
}

export function unseal(key: DataKey, eventId: string, { ciphertext }: Sealed): unknown {
  const bytes = Buffer.from(ciphertext, 'base64');
  const decipher = createDecipheriv(CIPHER, key.material, eventId, { authTagLength: TAG_BYTES });
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(0, -TAG_BYTES)), decipher.final()]).toString());
}

/** One data key for each subject, each in a stream of its own so that it can be destroyed. */
export class Keyring {
  private readonly cache = new LRUCache<string, DataKey>({ max: 20_000 });

  constructor(private readonly store: EventStore) {}

  /** The subject's key, made if they have none. */
  async current(subject: string): Promise<DataKey> {
    for (;;) {
      const key = this.cache.get(subject) ?? (await this.read(subject));
      if (key) return key;
      const body = JSON.stringify({ key_id: randomBytes(6).toString('hex'), key: randomBytes(32).toString('base64') });
      await this.store.append(KEY_STREAM_PREFIX + subject, NO_STREAM, [
        { id: randomUUID(), type: 'key.created', body },
      ]);
    }
  }

  /** The key that sealed something, unless it has been destroyed. Someone who returns after erasure gets another. */
  async thatSealed({ subject, key_id }: Omit<Sealed, 'ciphertext'>): Promise<DataKey | undefined> {
    const cached = this.cache.get(subject);
    const key = cached?.id === key_id ? cached : await this.read(subject);
    return key?.id === key_id ? key : undefined;
  }

  async destroy(subject: string): Promise<void> {
    await this.store.deleteKeyStream(KEY_STREAM_PREFIX + subject);
    this.cache.delete(subject);
  }

  forget(): void {
    this.cache.clear();
  }

  private async read(subject: string): Promise<DataKey | undefined> {
    const event = await this.store.readLast(KEY_STREAM_PREFIX + subject);
    if (!event) return undefined;
    const stored = StoredKey.parse(JSON.parse(event.body));
    const key = { subject, id: stored.key_id, material: createSecretKey(stored.key, 'base64') };
    this.cache.set(subject, key);
    return key;
  }
}
