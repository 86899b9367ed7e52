import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const runs = (command, ...args) => spawnSync(command, args, { stdio: 'ignore', timeout: 20_000 }).status === 0;

/** Test data that belongs to others, and so lies beside the checkout. */
export const sharedData = (...path) => join(__dirname, '../../../shared/data', ...path);

export const docker = {
  present: () => runs('docker', 'info'),
  how: 'Docker (https://docs.docker.com/engine/install/)',
  optionalInCi: true,
};

export const program = (command, versionFlag, how) => ({ present: () => runs(command, versionFlag), how });

export const data = (folder, source) => ({
  present: () => existsSync(sharedData(folder)),
  how: `${source} in ../shared/data/${folder}`,
  optionalInCi: true,
});

/** `describe`, for a suite that needs something which a machine may lack. CI fails rather than skip it. */
export function describeWith(need, name, suite) {
  if (need.present()) return describe(name, suite);
  if (process.env.CI && !need.optionalInCi) throw new Error(`"${name}" needs ${need.how}`);
  process.stderr.write(`SKIPPED "${name}": it needs ${need.how}\n`);
  describe.skip(name, suite);
}
