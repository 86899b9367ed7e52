import { hash } from 'node:crypto';
import type { Hash } from './tree';

// A Merkle root shows that a copy differs, but not where. So an export's checkpoint also signs the first bytes of each
// leaf hash. They only locate a difference: whether there is one is decided by the root.
const WIDTH = 3;

/** Past this many events, neighbours share a fingerprint, which keeps a checkpoint under 16 MB. */
const MOST_FINGERPRINTS = 4_000_000;

export class Fingerprints {
  private buffer: Buffer;
  private length: number;

  constructor(earlier: Uint8Array = new Uint8Array()) {
    this.buffer = Buffer.from(earlier);
    this.length = earlier.length;
  }

  add(leaf: Hash): void {
    if (this.length === this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * this.length + 256 * WIDTH);
    this.length += this.buffer.write(leaf.slice(0, 2 * WIDTH), this.length, 'hex');
  }

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}

function condense(prints: Buffer, stride: number): Buffer {
  if (stride === 1) return prints;
  const shared = new Fingerprints();
  for (let at = 0; at < prints.length; at += stride * WIDTH) {
    shared.add(hash('sha256', prints.subarray(at, at + stride * WIDTH)));
  }
  return shared.bytes;
}

const strideFor = (size: number, most: number) => Math.max(1, Math.ceil(size / most));

/** The `fingerprints` of a checkpoint over these events. */
export const encodeFingerprints = (prints: Buffer, most = MOST_FINGERPRINTS) =>
  condense(prints, strideFor(prints.length / WIDTH, most)).toString('base64');

export interface Difference {
  index: number;
  kind: 'changed' | 'dropped' | 'added' | 'reordered' | 'cut' | 'within';
  /** How many events were dropped, added or cut; or, for `within`, among how many the difference lies. */
  count: number;
}

function sum(prints: Buffer): number {
  let total = 0;
  for (let at = 0; at < prints.length; at += WIDTH) total += prints.readUIntBE(at, WIDTH);
  return total;
}

/** Where the events found first depart from those that were signed. */
export function firstDifference(
  found: Buffer,
  signed: { size: number; fingerprints: string },
  most = MOST_FINGERPRINTS,
): Difference | undefined {
  const stride = strideFor(signed.size, most);
  const [ours, theirs] = [condense(found, stride), Buffer.from(signed.fingerprints, 'base64')];
  let byte = 0;
  while (byte < ours.length && ours[byte] === theirs[byte]) byte++;
  if (byte === ours.length && byte === theirs.length) return undefined;

  const index = Math.floor(byte / WIDTH);
  if (stride > 1) return { index: index * stride, kind: 'within', count: stride };
  const surplus = (ours.length - theirs.length) / WIDTH;
  const count = Math.abs(surplus);
  const from = (prints: Buffer, start: number) => prints.subarray(start * WIDTH, (start + 1) * WIDTH);
  if (byte === ours.length) return { index, kind: 'cut', count };
  if (surplus < 0 && from(ours, index).equals(from(theirs, index + count))) return { index, kind: 'dropped', count };
  if (surplus > 0 && from(theirs, index).equals(from(ours, index + count))) return { index, kind: 'added', count };
  return { index, kind: surplus === 0 && sum(ours) === sum(theirs) ? 'reordered' : 'changed', count };
}

/** The fingerprints of the first `size` events. */
export const firstPrints = (prints: Buffer, size: number) => prints.subarray(0, size * WIDTH);
