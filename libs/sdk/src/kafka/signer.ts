import { ACCESS_JWT_TYPE, cloudEventType, LIMITS, submissionRoutes, type Topic } from '@deedgate/contracts';
import { CompactSign, SignJWT } from 'jose';
import { createPrivateKey, hash, type KeyObject } from 'node:crypto';
import { GateClient } from '../gate-client';
import { GateError, problemOf } from '../gate-error';

export interface SignerOptions {
  /** The sender's name in the gate's configuration. */
  name: string;
  /** The Ed25519 key, as PEM, whose public half is the sender's `public_key`. */
  privateKey: string;
  /** The gate's HTTP address. Content is read there, since no topic carries any. */
  url?: string;
  /** Whom signatures are meant for. Left out, the gate at `url` is asked. */
  gateId?: string;
}

const JWT_SECONDS = 60;

function ed25519(pem: string): KeyObject {
  const advice = 'privateKey must be an Ed25519 key as PEM, such as "openssl genpkey -algorithm ed25519" prints';
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch (cause) {
    throw new TypeError(advice, { cause });
  }
  throw new TypeError(advice);
}

/** Signs a sender's submissions, and the JWTs with which it calls the HTTP API. */
export class Signer {
  readonly name: string;
  readonly #key: KeyObject;
  readonly #stranger: GateClient;
  #gateId: string | undefined;
  #jwt = { text: '', renewAt: 0 };

  constructor({ name, privateKey, url, gateId }: SignerOptions) {
    this.name = name;
    this.#key = ed25519(privateKey);
    this.#stranger = new GateClient({ url, retries: 0 });
    this.#gateId = gateId;
  }

  readonly fetch = async (url: string, init: RequestInit): Promise<Response> => {
    const headers = new Headers(init.headers);
    headers.set('authorization', `Bearer ${await this.#token()}`);
    return fetch(url, { ...init, headers });
  };

  /** The same arguments always give the same bytes, so sending them again is a redelivery and nothing new. */
  async submission(topic: Topic, id: string, data: object): Promise<{ jws: string; sha256: string }> {
    const [source, type, audience] = [encodeURIComponent(this.name), cloudEventType(topic), await this.#audience()];
    const event = Buffer.from(JSON.stringify({ specversion: '1.0', id, source, type, audience, data }));
    if (event.length > LIMITS.bodyBytes)
      throw new GateError(problemOf(413, 'too_large', `The event is larger than ${LIMITS.bodyBytes} bytes`));
    const jws = await new CompactSign(event).setProtectedHeader({ alg: 'EdDSA', kid: this.name }).sign(this.#key);
    return { jws, sha256: hash('sha256', event) };
  }

  async #token(): Promise<string> {
    if (Date.now() >= this.#jwt.renewAt) {
      const text = await new SignJWT()
        .setProtectedHeader({ alg: 'EdDSA', typ: ACCESS_JWT_TYPE, kid: this.name })
        .setAudience(await this.#audience())
        .setIssuedAt()
        .setExpirationTime(`${JWT_SECONDS}s`)
        .sign(this.#key);
      this.#jwt = { text, renewAt: Date.now() + (JWT_SECONDS * 1000) / 2 };
    }
    return this.#jwt.text;
  }

  async #audience(): Promise<string> {
    return (this.#gateId ??= (await this.#stranger.call(submissionRoutes.asyncApi)).info['x-gate-id']);
  }
}
