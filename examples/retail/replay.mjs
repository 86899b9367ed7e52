// node examples/retail/replay.mjs RUNS.jsonl [CONFIG]
// Plays recorded runs through a real gate, on a temporary folder, in front of the stand-in shop.
import { startGate } from 'deedgate/testing';
import { readFileSync } from 'node:fs';
import { overHttp } from './over-http.mjs';
import { countOutcomes, play } from './play.mjs';
import { readRuns } from './runs-file.mjs';
import { Shop } from './shop.mjs';

async function replay(file, config = new URL('deedgate.yaml', import.meta.url)) {
  if (!file) throw new Error('Usage: node examples/retail/replay.mjs RUNS.jsonl [CONFIG]');
  const runs = readRuns(file);
  const shop = new Shop(runs, (id) => agent.get(id));
  const gate = await startGate({ config: readFileSync(config, 'utf8'), tools: shop.tools });
  const agent = gate.agent('retail-agent');
  const outcomes = await play(runs, { shop, ...overHttp(agent, gate.reviewer('lead')) }).finally(gate.stop);

  console.log(`${runs.length} runs, ${outcomes.length} calls`);
  for (const [label, count] of Object.entries(countOutcomes(outcomes))) console.log(String(count).padStart(6), label);
  console.log(`The shop got ${shop.written.size} writes, and refused ${shop.refused.size}.`);
  if (shop.faults.length > 0) throw new Error(`The shop saw:\n${shop.faults.join('\n')}`);
  console.log('None came before its approval or twice, and only those that it did are `succeeded`.');
}

await replay(...process.argv.slice(2)).catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
