// Each feature through each interface, at the usual size and far above it: node test/bench/wide.mjs [WORD…]
// A suite is a gate and the cases that share it. `open` gives what they need besides the gate.
import { withGate } from './gate.mjs';
import { history } from './wide/history.mjs';
import { http } from './wide/http.mjs';
import { mcp } from './wide/mcp.mjs';
import { kafka, sdk } from './wide/sdk.mjs';

const words = process.argv.slice(2);
const isChosen = ([name]) => words.length === 0 || words.some((word) => name.includes(word));

const rows = {};
try {
  for (const { open, cases, ...setUp } of [...http, sdk, mcp, kafka, history(100), history(1000)]) {
    const chosen = Object.entries(cases).filter(isChosen);
    if (chosen.length === 0) continue;
    await withGate(setUp, async (gate) => {
      const opened = await open?.(gate);
      for (const [name, measure] of chosen) rows[name] = { ...(await measure(gate, opened)), 'RSS MiB': gate.rssMiB() };
    });
  }
} finally {
  console.table(rows);
}
