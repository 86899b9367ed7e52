import type { Sender, Senders } from '@deedgate/auth';
import {
  cloudEventType,
  isJsonObject,
  LIMITS,
  parseRequestJson,
  Problem,
  SubmissionEnvelope,
  type Topic,
  validate,
} from '@deedgate/contracts';
import { hash } from 'node:crypto';
import type { z } from 'zod';

export interface SignedEvent {
  sender: Sender;
  id: string;
  text: string;
  sha256: string;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

const unusable = (code: string) => new Problem(400, code, 'The record cannot be used');

function decode(signed: Uint8Array): { text: string; json: unknown } {
  try {
    const text = utf8.decode(signed);
    return { text, json: JSON.parse(text) };
  } catch {
    throw unusable('not_json');
  }
}

/** Throws unless a known sender signed this record for this topic of this gate. Nothing has been written by then. */
export async function openSignedEvent(
  senders: Senders,
  record: string,
  meantFor: { topic: Topic; gateId: string },
): Promise<SignedEvent> {
  const { sender, signed } = await senders.open(record.trim());
  const { text, json } = decode(signed);
  const envelope = SubmissionEnvelope.safeParse(json).data;
  if (!envelope) throw unusable('not_a_cloud_event');
  if (envelope.type !== cloudEventType(meantFor.topic)) throw unusable('wrong_type');
  if (envelope.audience !== meantFor.gateId) throw unusable('wrong_audience');
  return { sender, id: envelope.id, text, sha256: hash('sha256', signed) };
}

/** The event's data, read as strictly as the body of an HTTP request. */
export function dataOf<T>({ text }: SignedEvent, schema: z.ZodType<T>): T {
  if (Buffer.byteLength(text) > LIMITS.bodyBytes)
    throw new Problem(413, 'too_large', `The event is larger than ${LIMITS.bodyBytes} bytes`);
  let event;
  try {
    event = parseRequestJson(text);
  } catch {
    throw new Problem(400, 'ambiguous_json', 'The event holds JSON that two parsers could read differently');
  }
  return validate(schema, isJsonObject(event) ? event['data'] : undefined);
}
