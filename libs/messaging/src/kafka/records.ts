import {
  CLOUD_EVENT_CONTENT_TYPE,
  CloudEvent,
  cloudEventType,
  Problem,
  SIGNED_TOPICS,
  type Topic,
} from '@deedgate/contracts';
import type { KafkaMessage } from 'kafkajs';
import { z } from 'zod';
import type { Message } from '../port';
import { UNREADABLE_HEADER } from './codecs';

/** Room for the largest request in base64, and half of what a broker takes in one batch by default. */
export const MAX_RECORD_BYTES = 512 * 1024;

const HEADERS = { 'content-type': CLOUD_EVENT_CONTENT_TYPE };

export function toRecord({ topic, key, id, time, data }: Message) {
  const event: CloudEvent = {
    specversion: '1.0',
    id,
    source: '/deedgate',
    type: cloudEventType(topic),
    subject: key,
    time,
    datacontenttype: 'application/json',
    data,
  };
  const value = Buffer.from(JSON.stringify(event));
  if (value.length > MAX_RECORD_BYTES) throw new Error(`Message ${id} is over ${MAX_RECORD_BYTES} bytes`);
  return { key, value, headers: HEADERS };
}

const unusable = (code: string) => new Problem(400, code, 'The record cannot be used');

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw unusable('not_json');
  }
}

/** What a handler gets of a record. Throws a Problem if there is nothing to give it. */
export function fromRecord(topic: Topic, { value, headers }: KafkaMessage): unknown {
  if (headers?.[UNREADABLE_HEADER]) throw unusable('unreadable_compression');
  if (!value?.length) throw unusable('empty');
  if (value.length > MAX_RECORD_BYTES) throw unusable('too_large');
  const text = value.toString();
  if (SIGNED_TOPICS.includes(topic)) return text;
  const event = CloudEvent.safeParse(parse(text));
  if (!event.success) throw unusable('not_a_cloud_event');
  return event.data.data;
}

/** Why a record can never be used, or undefined if another try may succeed. A code, since messages quote input. */
export function whyUnusable(error: unknown): string | undefined {
  if (error instanceof Problem) return error.status === 503 ? undefined : error.code;
  return error instanceof z.ZodError ? 'invalid_data' : undefined;
}
