import { setTimeout as sleep } from 'node:timers/promises';
import { startEmbeddedProcess } from './embedded';
import { report, startTraffic } from './traffic';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 20);
const GAUGES = {
  rssMb: [/^process_resident_memory_bytes (.+)/m, 2 ** 20],
  heapMb: [/^nodejs_heap_size_used_bytes (.+)/m, 2 ** 20],
  files: [/^process_open_fds (.+)/m, 1],
  timers: [/^nodejs_active_resources\{type="Timeout"\} (.+)/m, 1],
};

test(
  `memory, timers and file handles stay flat for ${MINUTES} minutes`,
  async () => {
    const gate = await startEmbeddedProcess();
    try {
      const traffic = startTraffic(gate, { callers: 10, pauseMs: 200 });
      const scrapes = [];
      for (const end = Date.now() + MINUTES * 60_000; Date.now() < end; await sleep(2000)) {
        scrapes.push(await (await fetch(`${gate.member.url}/metrics`)).text());
      }
      // The least value in a quarter is what garbage collection, and callers coming and going, leave behind.
      const quarters = [0, 1, 2, 3].map((n) => scrapes.slice((n * scrapes.length) / 4, ((n + 1) * scrapes.length) / 4));
      const floorOf = (quarter, [pattern, unit]) =>
        Math.round(Math.min(...quarter.map((text) => Number(pattern.exec(text)[1]))) / unit);
      const floors = Object.fromEntries(
        Object.entries(GAUGES).map(([name, gauge]) => [name, quarters.map((each) => floorOf(each, gauge))]),
      );
      report('Least value in each quarter', floors);
      report('Soak', await traffic.finish());
      // The first quarter fills the caches.
      for (const [name, [, second, , last]] of Object.entries(floors))
        expect([name, last <= second * 1.15 + 5]).toEqual([name, true]);
    } finally {
      await gate.close();
    }
  },
  (MINUTES + 20) * 60_000,
);
