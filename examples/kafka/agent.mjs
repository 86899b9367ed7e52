// node examples/kafka/agent.mjs KEY.pem TAG
// An agent that publishes an action to Kafka, and waits for what comes of it.
import { KafkaAgent } from 'deedgate/kafka';
import { readFileSync } from 'node:fs';

const [keyFile, tag] = process.argv.slice(2);
const agent = new KafkaAgent({
  name: 'agent',
  privateKey: readFileSync(keyFile, 'utf8'),
  url: process.env.DEEDGATE_URL,
});
try {
  const { id } = await agent.submit({ action_type: 'add_tag', payload: { tag }, evidence_refs: ['ticket_1'] });
  const { status, message } = await agent.settled(id);
  console.log(`${status}: ${message}`);
} finally {
  await agent.close();
}
