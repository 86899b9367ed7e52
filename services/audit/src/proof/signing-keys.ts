import { type AuditKey, Problem } from '@deedgate/contracts';
import { KeyedQueue } from '@deedgate/ledger';
import { keyIdOf } from '@deedgate/log-proof';
import { Runtime } from '@deedgate/runtime';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { z } from 'zod';
import { KeptFile } from './kept-file';

/** Newest first. A key from the configuration, or one that is retired, leaves only its public half here. */
const KeyFile = z.array(z.object({ public_key: z.string(), private_key: z.string().optional() }));
type KeyFile = z.infer<typeof KeyFile>;

const publicPem = (key: KeyObject) => createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString();

function newKey(): KeyFile[number] {
  const { privateKey } = generateKeyPairSync('ed25519');
  return {
    public_key: publicPem(privateKey),
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

const retired = ({ public_key }: KeyFile[number]) => ({ public_key });

/** The keys that sign checkpoints: those of the configuration, or else generated ones. */
@Injectable()
export class SigningKeys implements OnModuleInit {
  private readonly file;
  private readonly configured;
  private readonly rotations = new KeyedQueue();

  constructor({ dataDir, config }: Runtime) {
    this.file = new KeptFile(dataDir, 'keys.json', KeyFile);
    this.configured = config.audit.signing_key;
  }

  async onModuleInit(): Promise<void> {
    const before = await this.file.read();
    const configured = this.configured.map((key) => ({ public_key: publicPem(key) }));
    if (!before) return this.file.createIfMissing(configured.length > 0 ? configured : [newKey()]);
    if (configured.length > 0) {
      const others = before.filter((key) => !configured.some(({ public_key }) => public_key === key.public_key));
      await this.file.replace([...configured, ...others.map(retired)]);
    } else if (!before.some((key) => key.private_key)) await this.file.replace([newKey(), ...before]);
  }

  /** Read each time, so that a rotation by another process on this folder holds here too. */
  async signing(): Promise<KeyObject[]> {
    if (this.configured.length > 0) return this.configured;
    return (await this.known()).flatMap(({ private_key }) => (private_key ? [createPrivateKey(private_key)] : []));
  }

  async list(): Promise<AuditKey[]> {
    const signing = (await this.signing()).map(publicPem);
    return (await this.known()).map(({ public_key }) => ({
      key_id: keyIdOf(createPublicKey(public_key)),
      public_key,
      signing: signing.includes(public_key),
    }));
  }

  rotate(): Promise<void> {
    if (this.configured.length > 0) {
      throw new Problem(
        409,
        'key_is_configured',
        'The key comes from audit.signing_key. List a new one there, before the old.',
      );
    }
    return this.rotations.run('', async () => {
      const keys = await this.known();
      await this.file.replace([newKey(), ...keys.slice(0, 1), ...keys.slice(1).map(retired)]);
    });
  }

  private async known(): Promise<KeyFile> {
    const keys = await this.file.read();
    if (!keys) throw new Error(`${this.file.path} is gone. Bring it back, or restart to make a new key.`);
    return keys;
  }
}
