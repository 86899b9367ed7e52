import { Problem } from '@deedgate/contracts';
import type { Position } from '@deedgate/event-store';
import { type Hash, leafHash, type NodeSource, rootOf, type TreeHead } from '@deedgate/log-proof';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { BLOCK_LEVEL, BLOCK_SIZE, savedTree, treeProjection } from './tree-projection';

export interface Head extends TreeHead {
  /** Of the last event in the tree. */
  position?: Position;
}

const rebuilding = () => new Problem(503, 'catching_up', 'The Merkle tree is being built again. Try again shortly.');

/** Questions to the Merkle tree. */
@Injectable()
export class LogTree {
  readonly runner;

  constructor(private readonly runtime: Runtime) {
    this.runner = runtime.projections.use(treeProjection);
  }

  /** The tree over every event acknowledged so far. */
  async head(): Promise<Head> {
    await this.runner.caughtUp();
    const { tree, position } = savedTree(this.runner.db);
    return { size: tree.size, root: tree.root(), position };
  }

  /** As each event was when it entered the tree. May run past `size`. */
  fingerprints(size: number): Buffer {
    if (this.runner.events < size) throw rebuilding();
    const blocks = this.runner.db.prepare<[], Buffer>('SELECT fingerprints FROM blocks ORDER BY place');
    return Buffer.concat(blocks.pluck().all());
  }

  /** For the proofs of one request, which read each block of events once. */
  nodes(): NodeSource {
    const stored = this.runner.db
      .prepare<[number, number], Hash>('SELECT root FROM nodes WHERE level = ? AND place = ?')
      .pluck();
    const blocks = new Map<number, Promise<Hash[]>>();
    return async (level, place) => {
      if (level >= BLOCK_LEVEL) return stored.get(level, place) ?? Promise.reject(rebuilding());
      const first = place * 2 ** level;
      const block = Math.floor(first / BLOCK_SIZE);
      const leaves = blocks.get(block) ?? this.leavesOf(block);
      blocks.set(block, leaves);
      return rootOf((await leaves).slice(first % BLOCK_SIZE, (first % BLOCK_SIZE) + 2 ** level));
    };
  }

  private async leavesOf(block: number): Promise<Hash[]> {
    const row = this.runner.db
      .prepare<[number], { after: Position | null }>('SELECT after FROM blocks WHERE place = ?')
      .get(block);
    if (!row) throw rebuilding();
    const entries = await this.runtime.store.readLog(row.after ?? undefined, BLOCK_SIZE);
    return entries.map(({ body }) => leafHash(body));
  }
}
