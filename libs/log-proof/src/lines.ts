import { ProofError } from './checkpoint';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface Line {
  /** As an editor counts, from 1. */
  number: number;
  bytes: Buffer;
}

/** An event is at most about 1 MB, and a checkpoint 16 MB. */
const LONGEST_LINE = 32 * 1024 * 1024;
const [TAB, LF, CR, SPACE] = [9, 10, 13, 32];
const BOM = Buffer.from('\uFEFF');

const isBlank = (bytes: Buffer) => bytes.every((byte) => byte === SPACE || byte === TAB || byte === CR);

/**
 * The lines of a JSON Lines file, a chunk's worth at a time, without a BOM, line ends or blank lines. They stay bytes:
 * decoding would turn different damage into the same replacement character.
 */
export async function* linesOf(chunks: Chunks): AsyncGenerator<Line[]> {
  let lines: Line[] = [];
  let number = 0;
  let pending: Buffer[] = [];
  let pendingBytes = 0;

  const finishLine = (tail: Buffer) => {
    let bytes = pendingBytes === 0 ? tail : Buffer.concat([...pending, tail]);
    [pending, pendingBytes] = [[], 0];
    if (++number === 1 && bytes.subarray(0, BOM.length).equals(BOM)) bytes = bytes.subarray(BOM.length);
    if (bytes[bytes.length - 1] === CR) bytes = bytes.subarray(0, -1);
    if (!isBlank(bytes)) lines.push({ number, bytes });
  };

  for await (const chunk of chunks) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    let start = 0;
    for (let end; (end = bytes.indexOf(LF, start)) !== -1; start = end + 1) finishLine(bytes.subarray(start, end));
    pending.push(bytes.subarray(start));
    pendingBytes += bytes.length - start;
    if (pendingBytes > LONGEST_LINE) throw new ProofError(`Line ${number + 1} is over 32 MB, so this is no export.`);
    yield lines;
    lines = [];
  }
  finishLine(Buffer.alloc(0));
  yield lines;
}
