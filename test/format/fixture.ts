import { LogFact } from '@deedgate/contracts';
import { join } from 'node:path';

export const fixtureFile = (version, name) => join(__dirname, `v${version}`, name);

const typesOf = (schema) => schema.options?.flatMap(typesOf) ?? [schema.shape.type.value];

export const EVENT_TYPES = typesOf(LogFact);

/** A request with a key, and one without, whose ids every later version must derive again. */
export const REPEATS = [
  ['add_tag', { tag: 'Å 😀', n: [1.5, 1e21] }, { idempotency_key: 'key-1', user_id: 'zoë' }],
  ['post_note', { text: 'Still waiting', b: 1, a: null }, { user_id: 'zoë' }],
];
