export * from './checkpoint';
export { encodeFingerprints, Fingerprints, firstPrints } from './fingerprints';
export * from './lines';
export * from './proofs';
export { Frontier, leafHash, rootOf, type Hash } from './tree';
export * from './verify-export';
export * from './verify-receipt';
