declare module 'kafkajs/src/protocol/recordBatch/record/v0/index.js' {
  export default function encodeRecord(record: { offsetDelta: number; headers: Record<string, string> }): {
    buffer: Buffer;
  };
}
