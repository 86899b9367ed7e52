import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';

const pem = {
  publicKeyEncoding: { type: 'spki', format: 'pem' },
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
};
const pairs = {};
export const keysOf = (name) => (pairs[name] ??= generateKeyPairSync('ed25519', pem));

/** Gives two of the desk's agents keys, and adds a reviewer service that must agree to tagging someone `vip`. */
export function withSenders(config) {
  for (const name of ['agent', 'other']) config.agents[name].public_key = keysOf(name).publicKey;
  config.reviewer_services = {
    checker: { roles: ['fraud', 'support-lead'], public_key: keysOf('checker').publicKey },
  };
  config.policy.reviews.push({ id: 'vip', tools: ['add_tag'], when: "args.tag.startsWith('vip')", role: 'fraud' });
}

const base64url = (part) => Buffer.from(typeof part === 'string' ? part : JSON.stringify(part)).toString('base64url');

/** A compact JWS made with Node's crypto alone, as a sender without the SDK would. */
export function jws(name, payload, { header = {}, signedBy = name } = {}) {
  const signed = `${base64url({ alg: 'EdDSA', kid: name, ...header })}.${base64url(payload)}`;
  return `${signed}.${sign(null, Buffer.from(signed), keysOf(signedBy).privateKey).toString('base64url')}`;
}

export const eventFor = (audience, topic, data, more = {}) => ({
  specversion: '1.0',
  id: randomUUID(),
  source: '/tests',
  type: `deedgate.${topic}`,
  audience,
  data,
  ...more,
});

export const request = (action_type, payload, more = {}) => ({
  action_type,
  payload,
  user_id: 'ann',
  evidence_refs: ['ticket_1'],
  ...more,
});
