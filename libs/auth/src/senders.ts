import type { Config } from '@deedgate/config';
import {
  ACCESS_JWT_MAX_SECONDS,
  ACCESS_JWT_TYPE,
  type Agent,
  Problem,
  type ReviewerService,
} from '@deedgate/contracts';
import { compactVerify, decodeProtectedHeader, jwtVerify } from 'jose';
import { createPublicKey, type KeyObject } from 'node:crypto';
import type { Recogniser } from './authenticator';

export type Sender = Agent | ReviewerService;

const algorithms = ['EdDSA', 'Ed25519'];
const CLOCK_TOLERANCE_SECONDS = 30;

const forged = (code: string) => new Problem(401, code, 'This was not signed by a sender that the gate knows.');

function senderNamedIn(jws: string): unknown {
  try {
    return decodeProtectedHeader(jws).kid;
  } catch {
    throw forged('not_a_jws');
  }
}

/** The agents and reviewer services that have a `public_key`. A JWS names its sender in `kid`. */
export class Senders {
  private readonly keys: { sender: Sender; key: KeyObject }[];

  constructor({ agents, reviewer_services }: Config) {
    const keysOf = (sender: Sender, pems: string[]) => pems.map((pem) => ({ sender, key: createPublicKey(pem) }));
    this.keys = [
      ...[...agents].flatMap(([id, { boundary, user, public_keys }]) =>
        keysOf({ kind: 'agent', id, boundary, user }, public_keys),
      ),
      ...[...reviewer_services].flatMap(([id, { roles, public_keys }]) =>
        keysOf({ kind: 'service', id, roles }, public_keys),
      ),
    ];
  }

  /** Who signed a compact JWS, and the bytes that they signed. Throws a Problem if nobody known did. */
  async open(jws: string): Promise<{ sender: Sender; signed: Uint8Array }> {
    const { sender, result } = await this.verified(jws, (key) => compactVerify(jws, key, { algorithms }));
    return { sender, signed: result.payload };
  }

  /** Lets a sender call the HTTP API with a short-lived JWT, so that it needs no token beside its key. */
  recogniser(gateId: string, now: () => number): Recogniser {
    return async ({ bearer }) => {
      if (bearer === undefined) return undefined;
      const rules = {
        algorithms,
        typ: ACCESS_JWT_TYPE,
        audience: gateId,
        requiredClaims: ['exp'],
        maxTokenAge: ACCESS_JWT_MAX_SECONDS,
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
        currentDate: new Date(now()),
      };
      return (await this.verified(bearer, (key) => jwtVerify(bearer, key, rules)).catch(() => undefined))?.sender;
    };
  }

  private async verified<T>(jws: string, verify: (key: KeyObject) => Promise<T>) {
    const name = senderNamedIn(jws);
    const candidates = this.keys.filter(({ sender }) => sender.id === name);
    for (const { sender, key } of candidates) {
      const result = await verify(key).catch(() => undefined);
      if (result) return { sender, result };
    }
    throw forged(candidates.length > 0 ? 'bad_signature' : 'unknown_sender');
  }
}
