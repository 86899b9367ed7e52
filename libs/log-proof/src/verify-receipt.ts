import { jsonIn, type Receipt } from '@deedgate/contracts';
import type { KeyObject } from 'node:crypto';
import { Chains, linkOf, type Link } from './chains';
import { ProofError, verifyCheckpoint } from './checkpoint';
import { verifyInclusion } from './proofs';
import { leafHash } from './tree';

/** Checks that a receipt holds all of one action's events, as the log had them at its checkpoint. */
export function verifyReceipt({ events, checkpoint }: Receipt, trusted: readonly KeyObject[]): Link[] {
  verifyCheckpoint(checkpoint, trusted);
  const { subject } = checkpoint;
  if (!subject) throw new ProofError('The checkpoint was not signed for a receipt.');
  const chains = new Chains();
  const links = events.map(({ index, line, proof }, place) => {
    const link = linkOf(jsonIn(line));
    if (!link || !verifyInclusion(leafHash(line), index, proof, checkpoint)) {
      throw new ProofError(`Event ${place + 1} of the receipt is not in the log that the checkpoint covers.`);
    }
    if (link.stream !== subject.stream) throw new ProofError(`Event ${place + 1} belongs to another action.`);
    const fault = chains.add(link, line, place);
    if (fault) throw new ProofError(`Event ${fault.index + 1} of the receipt ${fault.problem}.`);
    return link;
  });
  if (links.length !== subject.events) {
    throw new ProofError(`The action had ${subject.events} events, and the receipt holds ${links.length}.`);
  }
  return links;
}
