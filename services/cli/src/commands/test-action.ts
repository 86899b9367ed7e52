import { ConfigError, loadConfig } from '@deedgate/config';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { junitOf } from '../scenarios/junit';
import { readScenarios } from '../scenarios/read';
import { type Outcome, runScenario } from '../scenarios/run';
import { print } from '../terminal';
import { oneLine } from '../terminal-text';
import type { TestOptions } from './evaluate';

function filesIn(path: string, configFile: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new Error(`There is no file or folder ${path}. Name your scenario files, or a folder of them`);
  if (!found.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) => /\.ya?ml$/i.test(name));
  const files = names.map((name) => join(path, name)).filter((file) => resolve(file) !== resolve(configFile));
  if (files.length === 0) throw new Error(`${path} holds no .yaml scenario files`);
  return files.sort();
}

export async function test(paths: string[], { config: configFile, junit }: TestOptions): Promise<void> {
  const config = loadConfig(configFile, { env: {}, services: [] });
  const faults: string[] = [];
  const scenarios = [...new Set(paths.flatMap((path) => filesIn(path, configFile)))].flatMap((file) => {
    try {
      return readScenarios(file, config);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      faults.push(error.message);
      return [];
    }
  });
  if (faults.length > 0) throw new Error(faults.join('\n'));

  const outcomes: Outcome[] = [];
  for (const scenario of scenarios) {
    if (scenario.file !== outcomes.at(-1)?.scenario.file) print(oneLine(scenario.file));
    const outcome = await runScenario(config, scenario);
    outcomes.push(outcome);
    print(`  ${outcome.failure === undefined ? 'ok  ' : 'FAIL'}  ${oneLine(scenario.name)}`);
    if (outcome.failure !== undefined) print(`        ${oneLine(outcome.failure)}`);
  }

  const failed = outcomes.filter(({ failure }) => failure !== undefined).length;
  print(`\n${outcomes.length - failed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = 1;
  if (junit === undefined) return;
  mkdirSync(dirname(junit), { recursive: true });
  writeFileSync(junit, junitOf(outcomes));
}
