import { joinSubtrees, nodeHash, type Hash } from './tree';

/** The root of the perfect subtree over the leaves from `index * 2 ** level` on. */
export type NodeSource = (level: number, index: number) => Hash | Promise<Hash>;

export interface TreeHead {
  size: number;
  root: Hash;
}

/** The leaves from `start` up to, and without, `end`. */
interface Span {
  start: number;
  end: number;
}

// Sizes can pass 2^32, where JavaScript's bit operators stop.
function levelWithin(count: number): number {
  let level = 0;
  while (2 ** (level + 1) <= count) level++;
  return level;
}

/** Walks from the root towards a leaf until `arrived`. Gives where it stopped, and the siblings passed, lowest first. */
function descend(leaf: number, size: number, arrived: (span: Span) => boolean) {
  const siblings: Span[] = [];
  let span: Span = { start: 0, end: size };
  while (!arrived(span)) {
    const split = span.start + 2 ** levelWithin(span.end - span.start - 1);
    const left = { start: span.start, end: split };
    const right = { start: split, end: span.end };
    siblings.unshift(leaf < split ? right : left);
    span = leaf < split ? left : right;
  }
  return { span, siblings };
}

const inclusionPath = (index: number, size: number) =>
  descend(index, size, ({ start, end }) => end - start === 1).siblings;

const consistencyPath = (from: number, size: number) => descend(from - 1, size, ({ end }) => end === from);

async function rootOfSpan({ start, end }: Span, nodeAt: NodeSource): Promise<Hash> {
  const roots: Hash[] = [];
  for (let at = start; at < end;) {
    const level = levelWithin(end - at);
    roots.push(await nodeAt(level, at / 2 ** level));
    at += 2 ** level;
  }
  return joinSubtrees(roots);
}

const rootsOf = (spans: Span[], nodeAt: NodeSource) => Promise.all(spans.map((span) => rootOfSpan(span, nodeAt)));

/** The root that the tree had at a size. */
export const rootAt = (size: number, nodeAt: NodeSource) => rootOfSpan({ start: 0, end: size }, nodeAt);

/** RFC 9162, section 2.1.3. */
export function proveInclusion(index: number, size: number, nodeAt: NodeSource): Promise<Hash[]> {
  if (index < 0 || index >= size) throw new RangeError(`A tree of ${size} has no leaf ${index}`);
  return rootsOf(inclusionPath(index, size), nodeAt);
}

/** RFC 9162, section 2.1.4. */
export function proveConsistency(from: number, size: number, nodeAt: NodeSource): Promise<Hash[]> {
  if (from < 1 || from > size) throw new RangeError(`No proof leads from a tree of ${from} to one of ${size}`);
  const { span, siblings } = consistencyPath(from, size);
  // A span that starts at 0 is the older tree itself, whose root the verifier holds.
  return rootsOf(span.start === 0 ? siblings : [span, ...siblings], nodeAt);
}

const isHash = (text: string) => /^[0-9a-f]{64}$/.test(text);

export function verifyInclusion(leaf: Hash, index: number, proof: readonly Hash[], head: TreeHead): boolean {
  if (index < 0 || index >= head.size || ![leaf, ...proof].every(isHash)) return false;
  const path = inclusionPath(index, head.size);
  if (path.length !== proof.length) return false;
  let root = leaf;
  for (const [step, { start }] of path.entries()) {
    const sibling = proof[step] ?? '';
    root = start > index ? nodeHash(root, sibling) : nodeHash(sibling, root);
  }
  return root === head.root;
}

export function verifyConsistency(older: TreeHead, newer: TreeHead, proof: readonly Hash[]): boolean {
  if (older.size < 1 || older.size > newer.size) return false;
  if (older.size === newer.size) return proof.length === 0 && older.root === newer.root;
  const { span, siblings } = consistencyPath(older.size, newer.size);
  const [shared = '', ...rest] = span.start === 0 ? [older.root, ...proof] : proof;
  if (rest.length !== siblings.length || ![shared, ...rest].every(isHash)) return false;
  let [olderRoot, newerRoot] = [shared, shared];
  for (const [step, { start }] of siblings.entries()) {
    const sibling = rest[step] ?? '';
    if (start >= older.size) newerRoot = nodeHash(newerRoot, sibling);
    else [olderRoot, newerRoot] = [nodeHash(sibling, olderRoot), nodeHash(sibling, newerRoot)];
  }
  return olderRoot === older.root && newerRoot === newer.root;
}
