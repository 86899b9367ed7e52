// Runs `npm ci`, unless node_modules already holds what the lockfile asks for, built for this Node.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const packagesIn = (lockfile) => JSON.parse(readFileSync(join(root, lockfile), 'utf8')).packages;

/** npm's own record of what it installed. It is written last, so an interrupted install has none. */
const INSTALLED = 'node_modules/.package-lock.json';
/** Create this file where node_modules is shared or managed by hand, and must never be replaced. */
const KEEP = 'node_modules/.keep';

function whyInstall() {
  if (!existsSync(join(root, INSTALLED))) return 'The dependencies are not installed';
  const installed = packagesIn(INSTALLED);
  const differs = ([path, { version, optional }]) =>
    installed[path] ? installed[path].version !== version : path !== '' && !optional;
  if (Object.entries(packagesIn('package-lock.json')).some(differs)) return 'The lockfile has changed';
  const sqlite = spawnSync(process.execPath, ['-e', 'require("better-sqlite3")(":memory:")'], { cwd: root });
  return sqlite.status === 0 ? undefined : `SQLite is not built for Node ${process.version}`;
}

const why = whyInstall();
if (why && existsSync(join(root, KEEP))) console.error(`${why}, but ${KEEP} says to leave node_modules alone.`);
else if (why) {
  console.error(`${why}. Running npm ci, which takes a few minutes if it has to compile SQLite…`);
  // The build needs the development dependencies, whatever NODE_ENV says.
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund', {
    cwd: root,
    stdio: 'inherit',
    shell: true,
  });
  if (status !== 0) process.exit(status ?? 1);
}
