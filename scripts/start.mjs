// npm start [-- --port PORT]: installs and builds if need be, and runs the support desk example.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const root = join(import.meta.dirname, '..');

async function checkPort(text) {
  const port = Number(text);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) throw new Error('--port takes a number from 1 to 65535.');
  const probe = createServer().listen(port, '127.0.0.1');
  await once(probe, 'listening').catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${port} is taken. Stop what listens there, or run: npm start -- --port ${port + 1}`);
  });
  await once(probe.close(), 'close');
  return port;
}

function isBuilt() {
  const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const builtAt = Math.min(changedAt('dist/cli.js'), changedAt('dist/console/index.html'));
  const sources = ['libs', 'services'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  );
  return ['package-lock.json', ...sources].every((path) => changedAt(path) < builtAt);
}

function build() {
  console.error('Building…');
  const { status } = spawnSync(process.execPath, [join(root, 'scripts/build.mjs'), '--no-types'], { stdio: 'inherit' });
  if (status !== 0) throw new Error('The build failed.');
}

try {
  const port = await checkPort(parseArgs({ options: { port: { type: 'string', default: '7400' } } }).values.port);
  await import('./install.mjs');
  if (!isBuilt()) build();
  await (await import('../examples/support-desk/start.mjs')).start(port);
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
