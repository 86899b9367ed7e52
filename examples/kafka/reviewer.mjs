// node examples/kafka/reviewer.mjs KEY.pem
// A reviewer service that consumes the review queue, and votes on tags.
import { KafkaReviewer } from 'deedgate/kafka';
import { readFileSync } from 'node:fs';

const privateKey = readFileSync(process.argv[2], 'utf8');
const reviewer = new KafkaReviewer({ name: 'checker', privateKey, url: process.env.DEEDGATE_URL });

await reviewer.review(({ action_type, payload }) => {
  if (action_type !== 'add_tag') return undefined;
  if (payload.tag.includes('forever')) return { decision: 'rejected', comment: 'A privilege must have an end.' };
  return { decision: 'approved' };
});
console.log('Reviewing');
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => reviewer.close());
