import type { JsonObject } from '@deedgate/contracts';
import { canonicalJson } from '@deedgate/domain';
import { hash } from 'node:crypto';
import type { DataKey } from './keyring';

/** Keyed hashes, so that ids, stream names and indexes can point at a user's text without holding it. */
export class Names {
  readonly gateId: string;

  private readonly secret: string;

  constructor(key: DataKey) {
    this.secret = key.material.export().toString('hex');
    this.gateId = `gate_${key.id}`;
  }

  /**
   * 128 bits as hex. The purpose keeps apart equal text that means different things. SHA-3 has no length extension,
   * so the key can simply go first, at a third of the cost of HMAC.
   */
  readonly hash = (purpose: string, ...parts: (string | number)[]): string =>
    hash('sha3-256', this.secret + JSON.stringify([purpose, ...parts])).slice(0, 32);

  subject(userId: string): string {
    return this.hash('user', userId);
  }

  /** Runs belong to their agent, so that no other can use up, taint or cancel them. */
  run(agent: string, runId: string): string {
    return this.hash('run', agent, runId);
  }

  /** Equal for the steps of a run that repeat one another. */
  step(tool: string, payload: JsonObject): string {
    return this.hash('step', tool, canonicalJson(payload));
  }

  resource(resource: string): string {
    return this.hash('resource', resource);
  }
}
