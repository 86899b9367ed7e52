import { Checkpoint, isJsonObject, jsonIn } from '@deedgate/contracts';
import type { KeyObject } from 'node:crypto';
import { Chains, linkOf, type Fault } from './chains';
import { ProofError, verifyCheckpoint } from './checkpoint';
import { Fingerprints, firstDifference, firstPrints, type Difference } from './fingerprints';
import { linesOf, type Chunks, type Line } from './lines';
import { Frontier, leafHash, type Hash } from './tree';

export interface VerifiedExport {
  checkpoint: Checkpoint;
  streams: number;
}

/** One pass over an export, in memory that grows by 3 bytes an event and about 100 a stream. */
class Scan {
  readonly tree = new Frontier();
  readonly prints = new Fingerprints();
  readonly chains = new Chains();
  checkpoint?: Checkpoint;
  olderRoot?: Hash;
  /** The first fault that shows without a checkpoint. */
  fault?: Fault;

  constructor(private readonly olderSize: number | undefined) {
    if (olderSize === 0) this.olderRoot = this.tree.root();
  }

  take({ number, bytes }: Line): void {
    const value = jsonIn(bytes.toString());
    if (this.checkpoint) {
      throw new ProofError(`Line ${number}${nameOf(value)} was added after the checkpoint, which does not cover it.`);
    }
    if (isJsonObject(value) && value.type === 'checkpoint') {
      this.checkpoint = Checkpoint.safeParse(value).data;
      if (this.checkpoint) return;
    }
    const index = this.tree.size;
    const link = linkOf(value);
    const fault = link ? this.chains.add(link, bytes, index) : { index, problem: 'is not an event in UTF-8 JSON' };
    this.fault ??= fault;
    const leaf = leafHash(bytes);
    this.tree.add(leaf);
    this.prints.add(leaf);
    if (this.tree.size === this.olderSize) this.olderRoot = this.tree.root();
  }
}

function nameOf(value: unknown): string {
  const link = linkOf(value);
  if (!link) return '';
  // The file is not trusted, and this goes to a terminal.
  const name = `id ${link.id}, ${link.type}, stream ${link.stream}, revision ${link.revision}`;
  return ` (${name.replace(/[^ -~]/g, '?').slice(0, 300)})`;
}

/** Reads the file again for the event at fault, so that the scan need remember no names. */
async function failure(open: () => Chunks, { index, problem }: Fault): Promise<ProofError> {
  let skip = index;
  for await (const lines of linesOf(open())) {
    const line = lines[skip];
    if (line) {
      const name = nameOf(jsonIn(line.bytes.toString()));
      return new ProofError(`Event ${index + 1}, on line ${line.number}${name}, ${problem}.`);
    }
    skip -= lines.length;
  }
  return new ProofError(`Event ${index + 1} ${problem}.`);
}

function faultOf({ index, kind, count }: Difference, signer: string): Fault {
  const events = count === 1 ? '1 event' : `${count} events`;
  const problems = {
    changed: `was changed: it is not the event that ${signer} covers`,
    dropped: `follows a gap: ${events} that ${signer} covers went missing just before it`,
    added: `was added: ${signer} does not cover it`,
    reordered: `is out of order: ${signer} covers it at a later place`,
    cut: `is missing: the tail was cut, by ${events} that ${signer} covers`,
    within: `starts the first ${events} that differ from what ${signer} covers`,
  };
  return { index, problem: problems[kind] };
}

/** Says as exactly as the evidence allows why the events do not have a checkpoint's root. */
function locate(prints: Buffer, scan: Scan, { size, fingerprints }: Checkpoint, signer: string): Fault {
  const difference = fingerprints === undefined ? undefined : firstDifference(prints, { size, fingerprints });
  if (difference && (difference.kind !== 'within' || !scan.fault)) return faultOf(difference, signer);
  if (scan.fault) return scan.fault;
  if (scan.tree.size < size) {
    throw new ProofError(`Events are missing: ${signer} covers ${size}, and the file holds ${scan.tree.size}.`);
  }
  throw new ProofError(`The log was rewritten: its first ${size} events do not have the root that ${signer} states.`);
}

/**
 * Checks an export against its own checkpoint and, if given, an older one. Throws a ProofError that names the first
 * bad event. `open` is called a second time only to find that event's line.
 */
export async function verifyExport(
  open: () => Chunks,
  trusted: readonly KeyObject[],
  older?: Checkpoint,
): Promise<VerifiedExport> {
  if (older) verifyCheckpoint(older, trusted, 'The older checkpoint');
  const scan = new Scan(older?.size);
  for await (const lines of linesOf(open())) for (const line of lines) scan.take(line);

  const { checkpoint, tree, prints, fault } = scan;
  if (!checkpoint) {
    if (fault) throw await failure(open, { ...fault, problem: `${fault.problem}, and no checkpoint ends the file` });
    throw new ProofError(`The tail was cut: the file ends after event ${tree.size}, without a checkpoint.`);
  }
  verifyCheckpoint(checkpoint, trusted);
  if (tree.size !== checkpoint.size || tree.root() !== checkpoint.root) {
    throw await failure(open, locate(prints.bytes, scan, checkpoint, 'the checkpoint'));
  }
  if (older && older.gate_id !== checkpoint.gate_id) {
    throw new ProofError(`The older checkpoint is of gate ${older.gate_id}, and the export of ${checkpoint.gate_id}.`);
  }
  if (older && scan.olderRoot !== older.root) {
    throw await failure(open, locate(firstPrints(prints.bytes, older.size), scan, older, 'the older checkpoint'));
  }
  if (fault) throw await failure(open, fault);
  return { checkpoint, streams: scan.chains.streams };
}
