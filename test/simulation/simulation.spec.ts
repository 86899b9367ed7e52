import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

const TIMEOUT_MS = 300_000;

/** In a process of its own, since the simulation takes over timers and randomness. */
const simulate = (...args) => promisify(execFile)(process.execPath, [join(__dirname, 'run.mjs'), ...args]);
const reportOf = async (...args) => JSON.parse((await simulate(...args, '--json').catch((failed) => failed)).stdout);

describe('the simulation', () => {
  const RUNS = 400;
  let batch;
  beforeAll(async () => void (batch = await reportOf('--runs', String(RUNS))), TIMEOUT_MS);

  it('finds no broken promise in a quick batch', () => {
    expect(batch).toMatchObject({ runs: RUNS, failures: [] });
  });

  it('reaches each way in which an effect can end', () => {
    const endings = ['succeeded', 'failed', 'denied', 'rejected', 'expired', 'cancelled', 'undone'];
    expect(Object.keys(batch.counts.outcome)).toEqual(expect.arrayContaining(endings));
  });

  it('gives the same log, to the byte and the millisecond, for a seed alone as at the end of a batch', async () => {
    expect((await reportOf('--runs', '1', '--seed', String(RUNS))).lastLog).toBe(batch.lastLog);
  });

  it(
    'fails without the claim or the reservation, and fails in the same way when given the seed',
    async () => {
      const { stdout } = await simulate('--mutants', 'claim', 'reservation');
      expect(stdout).toMatch(/^claim .* had no claim of its own$/m);
      expect(stdout).toMatch(/^reservation .* limit: \w+ spent \d+ within one window$/m);
    },
    TIMEOUT_MS,
  );
});
