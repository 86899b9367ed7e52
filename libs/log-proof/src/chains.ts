import { isJsonObject, type EventHeader } from '@deedgate/contracts';
import { hash } from 'node:crypto';

export type Link = Pick<EventHeader, 'id' | 'stream' | 'revision' | 'prev_hash'> & { type: string };

/** The fields that place an event in its stream. Checked without zod, since this runs for every event. */
export function linkOf(value: unknown): Link | undefined {
  if (!isJsonObject(value)) return undefined;
  const { id, type, stream, revision, prev_hash } = value;
  const named = typeof id === 'string' && typeof type === 'string' && typeof stream === 'string';
  const chained = typeof revision === 'number' && (prev_hash === null || typeof prev_hash === 'string');
  return named && chained ? { id, type, stream, revision, prev_hash } : undefined;
}

export interface Fault {
  /** The place in the log of the event at fault, from 0. */
  index: number;
  problem: string;
}

// A slot holds the first bytes of the hashes of a stream's name and of its last line, its length, and that line's index.
const [NAME, TIP, LENGTH, INDEX, SLOT] = [0, 12, 28, 34, 40];
const NUMBER_BYTES = 6;

/** Checks each stream's `prev_hash` chain. A Map of strings would take several times the memory of this flat table. */
export class Chains {
  private table = Buffer.alloc(1024 * SLOT);
  streams = 0;

  add(link: Link, line: Uint8Array | string, index: number): Fault | undefined {
    if (this.streams * SLOT > 0.8 * this.table.length) this.grow();
    const name = hash('sha256', link.stream).slice(0, 2 * (TIP - NAME));
    const slot = this.slotOf(name);
    const length = this.table.readUIntBE(slot + LENGTH, NUMBER_BYTES);
    const fault = this.check(link, index, slot, length);
    if (length === 0) this.streams++;
    this.table.write(name + hash('sha256', line), slot, LENGTH, 'hex');
    this.table.writeUIntBE(length + 1, slot + LENGTH, NUMBER_BYTES);
    this.table.writeUIntBE(index, slot + INDEX, NUMBER_BYTES);
    return fault;
  }

  private check({ revision, prev_hash }: Link, index: number, slot: number, length: number): Fault | undefined {
    if (revision !== length) return { index, problem: `stands where revision ${length} of its stream should be` };
    if (length === 0)
      return prev_hash === null ? undefined : { index, problem: 'starts a stream, yet has a prev_hash' };
    if (prev_hash?.startsWith(this.table.toString('hex', slot + TIP, slot + LENGTH))) return undefined;
    return {
      index: this.table.readUIntBE(slot + INDEX, NUMBER_BYTES),
      problem: `does not match the prev_hash of event ${index + 1}, the next in its stream`,
    };
  }

  private slotOf(name: string): number {
    const { table } = this;
    for (let slot = (parseInt(name.slice(0, 8), 16) * SLOT) % table.length; ; slot = (slot + SLOT) % table.length) {
      const free = table.readUIntBE(slot + LENGTH, NUMBER_BYTES) === 0;
      if (free || table.toString('hex', slot + NAME, slot + TIP) === name) return slot;
    }
  }

  private grow(): void {
    const full = this.table;
    this.table = Buffer.alloc(2 * full.length);
    for (let slot = 0; slot < full.length; slot += SLOT) {
      if (full.readUIntBE(slot + LENGTH, NUMBER_BYTES) === 0) continue;
      full.copy(this.table, this.slotOf(full.toString('hex', slot + NAME, slot + TIP)), slot, slot + SLOT);
    }
  }
}
