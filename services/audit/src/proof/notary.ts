import {
  actionStream,
  Checkpoint,
  type ConsistencyProof,
  invalidFields,
  Problem,
  type Receipt,
  timestamp,
} from '@deedgate/contracts';
import type { Position } from '@deedgate/event-store';
import { KeyedQueue, noSuchAction } from '@deedgate/ledger';
import {
  encodeFingerprints,
  firstPrints,
  leafHash,
  proveConsistency,
  proveInclusion,
  rootAt,
  signCheckpoint,
  type Statement,
  verifyInclusion,
} from '@deedgate/log-proof';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { leavesOf } from '../trail/action-row';
import { Trail } from '../trail/trail';
import { KeptFile } from './kept-file';
import { type Head, LogTree } from './log-tree';
import { SigningKeys } from './signing-keys';

class LogDiverged extends Problem {
  constructor(readonly last: Checkpoint) {
    super(
      409,
      'log_diverged',
      `The log does not extend the checkpoint of ${last.size} events signed at ${last.signed_at}, so nothing more is ` +
        'signed. It was altered, or restored from an older copy. To accept it as it is, move audit/checkpoint.json ' +
        'out of the data folder.',
    );
  }
}

/** Signs statements about the log, and only while the log extends all that was signed before. */
@Injectable()
export class Notary {
  private readonly last;
  private readonly queue = new KeyedQueue();

  constructor(
    private readonly runtime: Runtime,
    private readonly tree: LogTree,
    private readonly keys: SigningKeys,
    private readonly trail: Trail,
  ) {
    this.last = new KeptFile(runtime.dataDir, 'checkpoint.json', Checkpoint);
  }

  async checkpoint(): Promise<Checkpoint> {
    return this.sign(await this.advance());
  }

  /** The tree as it stands. It is on disk as the last checkpoint before anything about it is handed out. */
  advance(): Promise<Head> {
    return this.queue.run('', async () => {
      // Read first: what another process has signed by then is within the head that follows.
      const last = await this.last.read();
      const head = await this.tree.head();
      if (last && !(await this.extends(head, last))) throw new LogDiverged(last);
      if (last?.size !== head.size) await this.last.replace(await this.sign(head));
      return head;
    });
  }

  /** Where an export ends, and its last line. A diverged log is still exported, with a checkpoint that it fails. */
  async endOfExport(): Promise<{ position?: Position; checkpoint: Checkpoint; warning?: string }> {
    try {
      const head = await this.advance();
      const fingerprints = encodeFingerprints(firstPrints(this.tree.fingerprints(head.size), head.size));
      return { position: head.position, checkpoint: await this.sign(head, { fingerprints }) };
    } catch (error) {
      if (!(error instanceof LogDiverged)) throw error;
      return { position: await this.runtime.store.head(), checkpoint: error.last, warning: error.message };
    }
  }

  async consistency(from: number): Promise<ConsistencyProof> {
    const head = await this.advance();
    if (from > head.size)
      throw invalidFields([{ field: 'from', message: `is ${from}, but the log has only ${head.size} events` }]);
    const proof = from === 0 ? [] : await proveConsistency(from, head.size, this.tree.nodes());
    return { from, proof, checkpoint: await this.sign(head) };
  }

  async receipt(actionId: string): Promise<Receipt> {
    const head = await this.advance();
    const row = await this.trail.find(actionId);
    const indexes = row ? leavesOf(row).filter((index) => index < head.size) : [];
    if (indexes.length === 0) throw noSuchAction();
    const stream = actionStream(actionId);
    const stored = await this.runtime.store.read(stream);
    const nodes = this.tree.nodes();
    const events: Receipt['events'] = [];
    for (const [revision, index] of indexes.entries()) {
      const line = stored[revision]?.body ?? '';
      const proof = await proveInclusion(index, head.size, nodes);
      if (!verifyInclusion(leafHash(line), index, proof, head)) {
        throw new Problem(
          409,
          'log_altered',
          `The store has been altered at or near event ${index + 1}. Export and verify it.`,
        );
      }
      events.push({ index, line, proof });
    }
    return {
      type: 'receipt',
      events,
      checkpoint: await this.sign(head, { subject: { stream, events: events.length } }),
    };
  }

  private async extends(head: Head, last: Checkpoint): Promise<boolean> {
    if (last.size >= head.size) return last.root === head.root;
    return last.root === (await rootAt(last.size, this.tree.nodes()));
  }

  private async sign({ size, root }: Head, more?: Pick<Statement, 'subject' | 'fingerprints'>): Promise<Checkpoint> {
    const { names, now } = this.runtime;
    return signCheckpoint(
      { gate_id: names.gateId, size, root, signed_at: timestamp(now()), ...more },
      await this.keys.signing(),
    );
  }
}
