import { hash } from 'node:crypto';

/** SHA-256 as lower-case hex. Node makes such a string faster than it makes a Buffer. */
export type Hash = string;

const EMPTY_ROOT: Hash = hash('sha256', '');
const LEAF_PREFIX = Buffer.of(0);
const node = Buffer.alloc(65, 1);

/** RFC 9162, section 2.1.1. Text is hashed as UTF-8. */
export const leafHash = (entry: string | Uint8Array): Hash =>
  hash('sha256', typeof entry === 'string' ? `\0${entry}` : Buffer.concat([LEAF_PREFIX, entry]));

export function nodeHash(left: Hash, right: Hash): Hash {
  if (node.write(left + right, 1, 'hex') !== 64) throw new Error('A hash must be 32 bytes of hex');
  return hash('sha256', node);
}

/** The root over perfect subtrees that lie side by side, the largest first. */
export const joinSubtrees = (roots: readonly Hash[]): Hash =>
  roots.length === 0 ? EMPTY_ROOT : roots.reduceRight((right, left) => nodeHash(left, right));

/** A growing Merkle tree that keeps only the roots of its perfect subtrees: one for each 1 in its size, in binary. */
export class Frontier {
  constructor(
    public size = 0,
    readonly roots: Hash[] = [],
  ) {}

  /** `onNode` is told of each inner node that the leaf completes. Leaves are level 0. */
  add(leaf: Hash, onNode?: (level: number, index: number, root: Hash) => void): void {
    let root = leaf;
    for (let index = this.size++, level = 1; index % 2 === 1; level++) {
      index = (index - 1) / 2;
      root = nodeHash(this.roots.pop() ?? '', root);
      onNode?.(level, index, root);
    }
    this.roots.push(root);
  }

  root(): Hash {
    return joinSubtrees(this.roots);
  }
}

export function rootOf(leaves: readonly Hash[]): Hash {
  const tree = new Frontier();
  for (const leaf of leaves) tree.add(leaf);
  return tree.root();
}
