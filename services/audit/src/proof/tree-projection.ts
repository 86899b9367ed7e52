import type { Position } from '@deedgate/event-store';
import { Fingerprints, Frontier, leafHash } from '@deedgate/log-proof';
import type { Projection } from '@deedgate/projections';
import type { Database } from 'better-sqlite3';

/** Nodes below this level are not kept: a proof hashes the block's events again. */
export const BLOCK_LEVEL = 6;
export const BLOCK_SIZE = 2 ** BLOCK_LEVEL;

const SCHEMA = `
  CREATE TABLE frontier (size INTEGER, roots TEXT, position TEXT);
  INSERT INTO frontier VALUES (0, '', NULL);
  CREATE TABLE nodes (level INTEGER, place INTEGER, root TEXT, PRIMARY KEY (level, place)) WITHOUT ROWID;
  CREATE TABLE blocks (place INTEGER PRIMARY KEY, after TEXT, fingerprints BLOB);
`;

export function savedTree(db: Database): { tree: Frontier; position?: Position } {
  const saved = db
    .prepare<[], { size: number; roots: string; position: string | null }>('SELECT * FROM frontier')
    .get();
  return {
    tree: new Frontier(saved?.size, saved?.roots.match(/\w{64}/g) ?? []),
    position: saved?.position ?? undefined,
  };
}

/** The Merkle tree over the log. It parses nothing, so even a damaged log can be exported and examined. */
export const treeProjection: Projection = {
  name: 'audit-tree',
  version: 1,
  schema: SCHEMA,
  applier(db) {
    const addNode = db.prepare('INSERT INTO nodes VALUES (?, ?, ?)');
    const putBlock = db.prepare(
      'INSERT INTO blocks VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET fingerprints = excluded.fingerprints',
    );
    const putFrontier = db.prepare('UPDATE frontier SET size = ?, roots = ?, position = ?');
    const printsOf = db.prepare<[number], Buffer>('SELECT fingerprints FROM blocks WHERE place = ?').pluck();
    const keep = (level: number, place: number, root: string) =>
      level >= BLOCK_LEVEL && addNode.run(level, place, root);

    const { tree, position: resumed } = savedTree(db);
    let position = resumed;
    let prints = new Fingerprints(printsOf.get(Math.floor(tree.size / BLOCK_SIZE)));

    return (entries) => {
      for (let taken = 0; taken < entries.length;) {
        const block = Math.floor(tree.size / BLOCK_SIZE);
        const part = entries.slice(taken, taken + BLOCK_SIZE - (tree.size % BLOCK_SIZE));
        for (const { body } of part) {
          const leaf = leafHash(body);
          tree.add(leaf, keep);
          prints.add(leaf);
        }
        putBlock.run(block, position ?? null, prints.bytes);
        if (tree.size % BLOCK_SIZE === 0) prints = new Fingerprints();
        position = part.at(-1)?.position;
        taken += part.length;
      }
      putFrontier.run(tree.size, tree.roots.join(''), position);
    };
  },
};
