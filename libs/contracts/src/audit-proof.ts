import { z } from 'zod';
import { Timestamp } from './vocabulary';

const hex = (bytes: number) =>
  z.string().regex(new RegExp(`^[0-9a-f]{${bytes * 2}}$`), `must be ${bytes} bytes of hex`);
const Hash = hex(32);
const Count = z.int().nonnegative();

/** The gate's signed statement that its log's first `size` events have this Merkle root. */
export const Checkpoint = z
  .strictObject({
    type: z.literal('checkpoint'),
    gate_id: z.string(),
    size: Count,
    root: Hash,
    signed_at: Timestamp,
    signatures: z.array(z.strictObject({ key_id: hex(8), signature: hex(64) })).min(1),
    subject: z
      .strictObject({ stream: z.string(), events: Count })
      .optional()
      .describe("In a receipt: how many of these events are the action's, so that none can be left out"),
    fingerprints: z
      .string()
      .optional()
      .describe('In an export: three bytes for each event, as base64, which show where a copy first differs'),
  })
  .meta({ id: 'Checkpoint' });
export type Checkpoint = z.infer<typeof Checkpoint>;

export const Receipt = z
  .strictObject({
    type: z.literal('receipt'),
    events: z.array(z.strictObject({ index: Count, line: z.string(), proof: z.array(Hash) })).min(1),
    checkpoint: Checkpoint,
  })
  .meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof Receipt>;

export const ConsistencyProof = z
  .object({
    from: Count,
    proof: z.array(Hash).describe('RFC 9162 consistency proof from that size to the checkpoint'),
    checkpoint: Checkpoint,
  })
  .meta({ id: 'ConsistencyProof' });
export type ConsistencyProof = z.infer<typeof ConsistencyProof>;

export const AuditKey = z
  .object({
    key_id: z.string(),
    public_key: z.string().describe('Ed25519, as PEM'),
    signing: z.boolean().describe('False once retired: it then serves only to check older checkpoints'),
  })
  .meta({ id: 'AuditKey' });
export type AuditKey = z.infer<typeof AuditKey>;

/** Set on an export when the gate knows that it will not verify. */
export const EXPORT_WARNING_HEADER = 'deedgate-warning';
