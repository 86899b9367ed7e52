import { readFileSync } from 'node:fs';
import { data, sharedData } from '../support/needs';

export const retailData = data('retail', "tau-bench's recorded retail runs");
export const RUNS_FILE = sharedData('retail/runs.jsonl');

/** The retail example's parts, joined as its replay command joins them, with the gate left running. */
export async function startRetail(pkg, runs, change = (config) => config) {
  const [{ startGate }, { Shop }, { play }, { overHttp }] = await Promise.all(
    ['dist/sdk/testing.js', ...['shop', 'play', 'over-http'].map((name) => `examples/retail/${name}.mjs`)].map(
      pkg.load,
    ),
  );
  const shop = new Shop(runs, (id) => agent.get(id));
  const config = change(readFileSync(pkg.path('examples/retail/deedgate.yaml'), 'utf8'));
  const gate = await startGate({ config, tools: shop.tools });
  const agent = gate.agent('retail-agent');
  const parts = { shop, ...overHttp(agent, gate.reviewer('lead')) };
  return { gate, config, ...parts, play: (some = runs) => play(some, parts) };
}
