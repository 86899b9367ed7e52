import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { AgentClient, ReviewerClient } from 'deedgate/sdk';
import { KafkaAgent } from 'deedgate/kafka';
import { underLoad } from '../gate.mjs';
import { TOKENS } from '../peers/targets/deedgate/rulebook.mjs';

const wait = 55;

/** The same work for either kind of agent. */
function casesFor(door) {
  const withNote = (bytes) => (gate, agent) =>
    underLoad(gate, async () =>
      assert.equal((await agent.submit(gate.request('auto', bytes), { wait })).status, 'succeeded'),
    );
  function reviewed(gate, agent) {
    const reviewer = new ReviewerClient({ url: gate.url, token: TOKENS.lead });
    return underLoad(gate, async () => {
      const waiting = await agent.submit(gate.request('reviewed'), { wait });
      assert.equal((await reviewer.approve(waiting, { wait })).status, 'succeeded');
    });
  }
  return {
    [`${door}: payload of 2 KB`]: withNote(2000),
    [`${door}: payload of 20 KB`]: withNote(20_000),
    [`${door}: an action and its approval`]: reviewed,
  };
}

export const sdk = { open: ({ url }) => new AgentClient({ url, token: TOKENS.agent }), cases: casesFor('SDK') };

const name = 'support-agent';
const { publicKey, privateKey } = generateKeyPairSync('ed25519', {
  publicKeyEncoding: { type: 'spki', format: 'pem' },
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
});

/** One process of the gate, with Kafka as its transport. */
export const kafka = {
  broker: true,
  change: ({ agents }) => (agents[name].public_key = publicKey),
  open: ({ url, env, own }) => own(new KafkaAgent({ name, privateKey, url, env })),
  cases: casesFor('Kafka'),
};
