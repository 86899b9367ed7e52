import { LRUCache as Real } from '../../node_modules/lru-cache/dist/esm/index.js';

/** The real cache, with room for 64. It sets aside all its room at once, which would be most of a replica's start. */
export class LRUCache extends Real {
  constructor(options) {
    super({ ...options, max: Math.min(options.max ?? Infinity, 64) });
  }
}
