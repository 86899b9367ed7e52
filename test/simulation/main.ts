import { createHash } from 'node:crypto';
import { setImmediate as breathe } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { makeGeneses } from './genesis';
import { Schedule } from './schedule';
import { takeOverNode } from './seams';

const USAGE = 'Usage: npm run simulate -- [--runs N] [--seed S] [--trace] [--json] [--first-failure], or --mutants';
const MAX_FAILURES = 5;
const PROGRESS_EVERY = 5000;

function timeSpent() {
  const { user, system } = process.cpuUsage();
  return `${process.uptime().toFixed(1)} s (${((user + system) / 1e6).toFixed(1)} s of CPU)`;
}

function optionsOf(args) {
  const flag = { type: 'boolean' };
  const options = { runs: { type: 'string', default: '1000' }, seed: { type: 'string', default: '1' } };
  const { values } = parseArgs({ args, options: { ...options, trace: flag, json: flag, 'first-failure': flag } });
  if (!/^[1-9]\d{0,8}$/.test(values.runs) || !/^\d{1,9}$/.test(values.seed))
    throw new Error(`--runs and --seed take whole numbers. ${USAGE}`);
  return { ...values, runs: Number(values.runs), seed: Number(values.seed) };
}

/** Runs the schedules with seeds `seed`, `seed + 1` and so on. Each depends on its own seed alone. */
async function simulate({ runs, seed: first, trace, 'first-failure': stopAtOnce }) {
  const report = { runs: 0, steps: 0, counts: {}, failures: [] };
  const tally = (group, name) => {
    const counts = (report.counts[group] ??= {});
    counts[name] = (counts[name] ?? 0) + 1;
  };
  let schedule = new Schedule(0, tally);
  takeOverNode(() => schedule);
  const geneses = await makeGeneses();
  process.on('unhandledRejection', (error) => schedule.failed(error));
  // An interrupted batch still reports how far it got.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => (runs = 0));
  for (let seed = first; seed < first + runs && report.failures.length < (stopAtOnce ? 1 : MAX_FAILURES); seed++) {
    schedule = new Schedule(seed, tally, trace ? console.log : undefined);
    const broken = await schedule.run(geneses).catch((error) => [`the simulation itself failed: ${error.stack}`]);
    if (broken.length > 0) report.failures.push({ seed, broken, log: fingerprintOf(schedule) });
    report.runs++;
    report.steps += schedule.scheduler.steps;
    if (report.runs % PROGRESS_EVERY === 0)
      console.error(`${report.runs} schedules, ${report.failures.length} failed, ${timeSpent()}`);
    await breathe();
  }
  return { ...report, lastLog: fingerprintOf(schedule) };
}

const fingerprintOf = ({ store }) =>
  store.log.reduce((hash, { body, at }) => hash.update(`${at}${body}`), createHash('sha256')).digest('hex');

function print({ runs, steps, counts, failures }) {
  for (const [group, names] of Object.entries(counts).sort()) {
    console.log(`\n${group}`);
    for (const [name, count] of Object.entries(names).sort()) console.log(`${String(count).padStart(10)}  ${name}`);
  }
  for (const { seed, broken } of failures)
    console.log(`\nFAILED: npm run simulate -- --runs 1 --seed ${seed} --trace\n  ${broken.join('\n  ')}`);
  console.log(`\n${runs} schedules and ${steps} steps in ${timeSpent()}: ${failures.length} failed`);
}

const options = optionsOf(process.argv.slice(2));
const report = await simulate(options);
if (options.json) console.log(JSON.stringify(report));
else print(report);
process.exitCode = report.failures.length > 0 ? 1 : 0;
