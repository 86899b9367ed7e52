import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';

export async function* bodyOf(response: Response): AsyncGenerator<Uint8Array> {
  try {
    yield* response.body ?? [];
  } catch (cause) {
    throw new Error('The gate broke off its reply, so the output is incomplete', { cause });
  }
}

/** To a file, or else to stdout. */
export const save = (response: Response, file?: string) =>
  file === undefined
    ? pipeline(bodyOf(response), process.stdout, { end: false })
    : pipeline(bodyOf(response), createWriteStream(file));
