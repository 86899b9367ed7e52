import { readFileSync } from 'node:fs';
import { data, describeWith, sharedData } from '../../../test/support/needs';
import { proveConsistency, proveInclusion, rootAt, verifyConsistency, verifyInclusion } from './proofs';
import { Frontier, leafHash, rootOf } from './tree';

const nodesOf = (leaves) => (level, index) => rootOf(leaves.slice(index * 2 ** level, (index + 1) * 2 ** level));

describeWith(data('vectors/rfc6962', "transparency-dev/merkle's test data"), 'the RFC 6962 vectors', () => {
  const load = (name) => JSON.parse(readFileSync(sharedData('vectors/rfc6962', `${name}.json`), 'utf8'));
  const hex = (base64) => Buffer.from(base64, 'base64').toString('hex');
  const proofOf = (vector) => (vector.proof ?? []).map(hex);
  const leaves = () => load('roots').leafInputsHex.map((input) => leafHash(Buffer.from(input, 'hex')));
  const madeFromLeaves = (name) => load(name).filter(({ file }) => /y\/\d\/happy|n\/\d\/happy/.test(file));

  it('gives the root of each size', () => {
    const roots = load('roots').rootHashHexByTreeSize;
    expect(roots.map((_, size) => rootOf(leaves().slice(0, size)))).toEqual(roots);
  });

  it('accepts and rejects the inclusion proofs', () => {
    const vectors = load('inclusion');
    const rejects = (v) =>
      !verifyInclusion(hex(v.leafHash), v.leafIdx, proofOf(v), { size: v.treeSize, root: hex(v.root) });
    expect(vectors).toHaveLength(98);
    expect(vectors.map((v) => [v.file, rejects(v)])).toEqual(vectors.map((v) => [v.file, v.wantErr]));
  });

  it('accepts and rejects the consistency proofs', () => {
    const vectors = load('consistency');
    const rejects = (v) =>
      !verifyConsistency({ size: v.size1, root: hex(v.root1) }, { size: v.size2, root: hex(v.root2) }, proofOf(v));
    expect(vectors).toHaveLength(98);
    expect(vectors.map((v) => [v.file, rejects(v)])).toEqual(vectors.map((v) => [v.file, v.wantErr]));
  });

  it('makes the same proofs', async () => {
    expect.assertions(10);
    const nodeAt = nodesOf(leaves());
    for (const v of madeFromLeaves('inclusion')) {
      expect(await proveInclusion(v.leafIdx, v.treeSize, nodeAt)).toEqual(proofOf(v));
    }
    for (const v of madeFromLeaves('consistency')) {
      expect(await proveConsistency(v.size1, v.size2, nodeAt)).toEqual(proofOf(v));
    }
  });
});

describe('proofs', () => {
  const leaves = Array.from({ length: 35 }, (_, index) => leafHash(`événement ${index}`));
  const head = (size) => ({ size, root: rootOf(leaves.slice(0, size)) });

  it('hashes text as its UTF-8 bytes', () => {
    expect(leafHash('é😀')).toBe(leafHash(Buffer.from('é😀')));
  });

  it('proves every leaf and every earlier size from the nodes that a frontier reports', async () => {
    const nodes = new Map(leaves.map((leaf, index) => [`0/${index}`, leaf]));
    const tree = new Frontier();
    for (const leaf of leaves) tree.add(leaf, (level, index, root) => nodes.set(`${level}/${index}`, root));
    const nodeAt = (level, index) => nodes.get(`${level}/${index}`);

    for (let size = 1; size <= leaves.length; size++) {
      expect(await rootAt(size, nodeAt)).toBe(head(size).root);
      for (let index = 0; index < size; index++) {
        const inclusion = await proveInclusion(index, size, nodeAt);
        const consistency = await proveConsistency(index + 1, size, nodeAt);
        expect([
          verifyInclusion(leaves[index], index, inclusion, head(size)),
          verifyInclusion(leafHash('another'), index, inclusion, head(size)),
          verifyConsistency(head(index + 1), head(size), consistency),
          verifyConsistency({ size: index + 1, root: leafHash('another') }, head(size), consistency),
        ]).toEqual([true, false, true, false]);
      }
    }
  });
});
