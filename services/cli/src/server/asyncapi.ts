import {
  ActionNotice,
  ActionRequest,
  CLOUD_EVENT_CONTENT_TYPE,
  CloudEvent,
  cloudEventType,
  DeadLetter,
  SIGNED_TOPICS,
  SubmissionAnswer,
  SubmissionEnvelope,
  type Topic,
  Vote,
} from '@deedgate/contracts';
import { z } from 'zod';
import { Components } from './openapi';

const PUBLIC_TOPICS: { topic: Topic; summary: string; data: z.ZodType }[] = [
  { topic: 'actions.submitted', summary: 'An agent asks for an action', data: ActionRequest },
  { topic: 'reviews.requested', summary: 'An action waits for reviewers in these roles', data: ActionNotice },
  { topic: 'reviews.submitted', summary: 'A reviewer service votes', data: Vote },
  {
    topic: 'actions.updated',
    summary: 'The answer to a submission, or a change of status',
    data: z.union([SubmissionAnswer, ActionNotice]),
  },
  { topic: 'dead-letters', summary: 'Where a record lay that could not be used, and why', data: DeadLetter },
];

function messageOf(topic: Topic, data: z.ZodType, gateId: string, components: Components) {
  const particular = { type: z.literal(cloudEventType(topic)), data };
  if (!SIGNED_TOPICS.includes(topic)) {
    return { contentType: CLOUD_EVENT_CONTENT_TYPE, payload: components.of(CloudEvent.extend(particular), 'output') };
  }
  return {
    contentType: 'application/jose',
    description:
      'A compact JWS made with the sender\'s Ed25519 key. Its header is `{"alg": "EdDSA", "kid": SENDER}`, and its ' +
      'payload is the CloudEvent under `x-jws-payload`.',
    payload: { type: 'string', pattern: '^[\\w-]+\\.[\\w-]+\\.[\\w-]+$' },
    'x-jws-payload': components.of(SubmissionEnvelope.extend({ ...particular, audience: z.literal(gateId) }), 'input'),
  };
}

/** The topics that others may use, as the gate sees them: it receives submissions and sends the rest. */
export function asyncApiDocument(gateId: string) {
  const components = new Components();
  const channels: Record<string, object> = {};
  const operations: Record<string, object> = {};
  for (const { topic, summary, data } of PUBLIC_TOPICS) {
    channels[topic] = {
      address: `{prefix}${topic}`,
      parameters: { prefix: { default: 'deedgate.', description: "The gate's DEEDGATE_KAFKA_PREFIX" } },
      messages: { event: { summary, ...messageOf(topic, data, gateId, components) } },
    };
    const action = SIGNED_TOPICS.includes(topic) ? 'receive' : 'send';
    operations[topic] = { action, summary, channel: { $ref: `#/channels/${topic}` } };
  }
  return {
    asyncapi: '3.0.0',
    info: { title: 'Deedgate', version: '1', license: { name: 'Apache-2.0' }, 'x-gate-id': gateId },
    channels,
    operations,
    components: { schemas: components.schemas },
  };
}
