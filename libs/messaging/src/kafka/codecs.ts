import kafkajs from 'kafkajs';
import encodeRecord from 'kafkajs/src/protocol/recordBatch/record/v0/index.js';
import { promisify } from 'node:util';
import { gzip, unzip } from 'node:zlib';

/** Marks a record that takes the place of one which could not be unpacked. */
export const UNREADABLE_HEADER = 'deedgate-unreadable';

const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;

/** One marked record for each that the batch holds. Their count lies just before the bytes that a codec is shown. */
function placeholdersFor(packed: Buffer): Buffer {
  const length = new DataView(packed.buffer).getInt32(packed.byteOffset - 4);
  const headers = { [UNREADABLE_HEADER]: '1' };
  return Buffer.concat(Array.from({ length }, (_, offsetDelta) => encodeRecord({ offsetDelta, headers }).buffer));
}

/**
 * A batch that kafkajs cannot unpack fails the whole fetch, for ever. With these codecs its records reach the consumer
 * as unreadable ones, and are passed over. Only topics that someone else created can hold compressed batches.
 */
export function surviveUnreadableBatches(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  for (const type of [types.Snappy, types.LZ4, types.ZSTD] as const) {
    codecs[type] = () => ({ decompress: placeholdersFor });
  }
  codecs[types.GZIP] = () => ({
    compress: ({ buffer }: { buffer: Buffer }) => promisify(gzip)(buffer),
    decompress: (packed: Buffer) =>
      promisify(unzip)(packed, { maxOutputLength: MAX_UNPACKED_BYTES }).catch(() => placeholdersFor(packed)),
  });
}
