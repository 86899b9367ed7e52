import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { bundle, bundleSimulation, ROOT } from './build.mjs';
import { MUTANTS } from './mutants.mjs';

const MAX_RUNS = 20_000;
const TABLE = 'test/lifecycle/can-execute.spec.ts';
const UNCHANGED = { name: 'unchanged' };

const jsonFrom = (...args) => JSON.parse(spawnSync(process.execPath, args, { encoding: 'utf8' }).stdout);

/** What the first schedule that fails says, if one does. Its seed alone must give the same log again. */
async function bySimulation(folder, mutant) {
  const file = join(folder, 'simulation.mjs');
  await bundleSimulation(file, mutant);
  const [failure] = jsonFrom(file, '--runs', String(MAX_RUNS), '--first-failure', '--json').failures;
  if (!failure) return undefined;
  const [again] = jsonFrom(file, '--runs', '1', '--seed', String(failure.seed), '--json').failures;
  assert.deepEqual(again, failure, 'The seed did not reproduce its failure');
  return `seed ${failure.seed}: ${failure.broken[0].split('\n')[0].replace(/act_\w+/g, 'an action')}`;
}

/** Runs the table test of `canExecute` on each mutant, in one go. Gives the first row that fails for each. */
async function byTable(folder, mutants) {
  if (mutants.length === 0) return new Map();
  const fileOf = ({ name }) => join(folder, `${name}.cjs`);
  await bundle(TABLE, fileOf(UNCHANGED));
  for (const mutant of mutants) await bundle(TABLE, fileOf(mutant), mutant);
  const config = { rootDir: folder, testRegex: '\\.cjs$', testPathIgnorePatterns: [], transform: {} };
  const haste = { retainAllFiles: true };
  const jest = join(ROOT, 'node_modules/jest/bin/jest.js');
  const { testResults } = jsonFrom(jest, '-i', '--json', '--config', JSON.stringify({ ...config, haste }));
  const resultOf = (mutant) => testResults.find(({ name }) => name === fileOf(mutant));
  assert.equal(resultOf(UNCHANGED).status, 'passed', `The table test fails as it is: ${resultOf(UNCHANGED).message}`);
  const rowOf = (mutant) => resultOf(mutant).assertionResults.find(({ status }) => status === 'failed')?.title;
  return new Map(mutants.map((mutant) => [mutant, rowOf(mutant)]));
}

/** Prints what catches each of the named mutants, or of all, and fails if one gets past a test that should catch it. */
export async function tryMutants(folder, names) {
  const unknown = names.find((name) => !MUTANTS.some((mutant) => mutant.name === name));
  if (unknown) throw new Error(`There is no mutant "${unknown}". Try ${MUTANTS.map(({ name }) => name).join(', ')}.`);
  const mutants = MUTANTS.filter(({ name }) => names.length === 0 || names.includes(name));
  const rows = await byTable(
    folder,
    mutants.filter(({ tests }) => tests.includes('table')),
  );
  for (const mutant of mutants) {
    for (const test of mutant.tests) {
      const finding = test === 'table' ? rows.get(mutant) : await bySimulation(folder, mutant);
      console.log(`${mutant.name.padEnd(24)} ${test.padEnd(11)} ${finding ?? 'SURVIVED'}`);
      if (!finding) process.exitCode = 1;
    }
  }
}
