import { z } from 'zod';
import { JsonObject } from './json';
import type { Topic } from './topics';
import { Timestamp } from './vocabulary';

/** The `content-type` header of a Kafka record whose value is a whole CloudEvent ("structured mode"). */
export const CLOUD_EVENT_CONTENT_TYPE = 'application/cloudevents+json; charset=UTF-8';

/** Outsiders write these topics, so a record's value is a JWS, which only its handler can judge. */
export const SIGNED_TOPICS: readonly Topic[] = ['actions.submitted', 'reviews.submitted'];

/** An event's type names its topic, and does not change with the topic prefix. */
export const cloudEventType = (topic: Topic) => `deedgate.${topic}`;

/** A CloudEvents 1.0 event in JSON, with an object as its data. */
export const CloudEvent = z
  .object({
    specversion: z.literal('1.0'),
    id: z.string().min(1).describe('The same when the event is published again.'),
    source: z.string().min(1),
    type: z.string().min(1),
    subject: z.string().min(1).optional().describe("The record's key: the action id, where there is one."),
    time: Timestamp.optional(),
    datacontenttype: z.string().optional(),
    data: JsonObject,
  })
  .meta({ id: 'CloudEvent' });
export type CloudEvent = z.infer<typeof CloudEvent>;

/** Where a record lay that could not be used, and why. Never its body. */
export const DeadLetter = z
  .object({
    service: z.string().describe('The service that passed the record over.'),
    topic: z.string().describe('With its prefix.'),
    partition: z.int(),
    offset: z.string(),
    reason: z.string().describe('A code, such as `not_json`.'),
  })
  .meta({ id: 'DeadLetter' });
export type DeadLetter = z.infer<typeof DeadLetter>;
