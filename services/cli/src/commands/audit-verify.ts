import { actionIdOf, Checkpoint, jsonIn, Receipt } from '@deedgate/contracts';
import { linesOf, parsePublicKeys, verifyExport, verifyReceipt } from '@deedgate/log-proof';
import type { KeyObject } from 'node:crypto';
import { createReadStream, readFileSync } from 'node:fs';
import { print } from '../terminal';
import { oneLine, table } from '../terminal-text';

const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

/** A longer file is an export, and not one JSON document laid out over many lines. */
const MOST_BYTES_OF_A_DOCUMENT = 32 << 20;

export function readKeys(file: string): KeyObject[] {
  try {
    return parsePublicKeys(textOf(readFileSync(file)));
  } catch (cause) {
    throw new Error(`Cannot use the key file ${file}: ${cause instanceof Error ? cause.message : String(cause)}`, {
      cause,
    });
  }
}

/** A checkpoint that was saved alone, in a receipt, or as the last line of an export. */
export async function readCheckpoint(file: string): Promise<Checkpoint> {
  let [start, last] = ['', ''];
  for await (const lines of linesOf(createReadStream(file))) {
    if (start.length < MOST_BYTES_OF_A_DOCUMENT) start += lines.map(({ bytes }) => bytes.toString()).join('');
    last = lines.at(-1)?.bytes.toString() ?? last;
  }
  const saved = jsonIn(start) ?? jsonIn(last);
  const checkpoint = Checkpoint.safeParse(saved).data ?? Receipt.safeParse(saved).data?.checkpoint;
  if (!checkpoint) throw new Error(`${file} is not a checkpoint, a receipt or a whole export, in UTF-8`);
  return checkpoint;
}

const signature = ({ gate_id, signed_at }: Checkpoint) => oneLine(`signed by ${gate_id} at ${signed_at}`);

export async function verify(file: string, options: { key: string; checkpoint?: string }): Promise<void> {
  const keys = readKeys(options.key);
  const older = options.checkpoint === undefined ? undefined : await readCheckpoint(options.checkpoint);
  const { checkpoint, streams } = await verifyExport(() => createReadStream(file), keys, older);
  print(
    `Verified: ${checkpoint.size} events in ${streams} streams, ${signature(checkpoint)}.\nRoot: ${checkpoint.root}`,
  );
  if (older) print(`They extend the older checkpoint of ${older.size} events, ${signature(older)}.`);
}

export function verifyReceiptFile(file: string, options: { key: string }): void {
  const keys = readKeys(options.key);
  const { data: receipt } = Receipt.safeParse(jsonIn(textOf(readFileSync(file))));
  if (!receipt) throw new Error(`${file} is not a receipt as \`deedgate audit receipt\` prints it, in UTF-8`);
  const events = verifyReceipt(receipt, keys);
  const { checkpoint } = receipt;
  print(
    `Verified: all ${events.length} events of ${actionIdOf(checkpoint.subject?.stream ?? '')} in a log of ${checkpoint.size}, ${signature(checkpoint)}.`,
  );
  print(table(events.map(({ revision, type, id }) => [String(revision), type, id])));
}
