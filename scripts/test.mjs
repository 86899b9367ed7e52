// `npm test [JEST ARGUMENTS…]`: installs what is missing, builds the command that some suites run, and runs Jest.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

function run(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: join(import.meta.dirname, '..'), stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

run('scripts/install.mjs');
run('scripts/build.mjs');
run('node_modules/jest/bin/jest.js', ...process.argv.slice(2));
