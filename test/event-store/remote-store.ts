import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Gives a way to open a SQLite store in a child process. `limit` is a shell command to run before it starts. */
export function useRemoteStores({ defer }) {
  let folder;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'deedgate-child-'));
    symlinkSync(join(__dirname, '../../node_modules'), join(folder, 'node_modules'));
    const entryPoints = [join(__dirname, 'store-process.ts')];
    const tsconfig = join(__dirname, '../../tsconfig.base.json');
    await build({
      entryPoints,
      tsconfig,
      outdir: folder,
      outExtension: { '.js': '.mjs' },
      bundle: true,
      splitting: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
    });
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  return (dataDir, limit = ':') => {
    const command = [process.execPath, join(folder, 'store-process.mjs'), dataDir];
    const child = spawn('sh', ['-c', `${limit}; exec "$@"`, 'sh', ...command], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    const calls = [];
    const exited = once(child, 'exit').then(() => calls.forEach(({ reject }) => reject(new Error('exited'))));
    child.on('message', ({ call, result, error }) =>
      error ? calls[call].reject(new Error(error)) : calls[call].resolve(result),
    );
    const kill = () => (child.kill('SIGKILL'), exited);
    defer(kill);
    const remote =
      (method) =>
      (...args) =>
        new Promise((resolve, reject) =>
          child.send({ call: calls.push({ resolve, reject }) - 1, method, args }, (error) => error && reject(error)),
        );
    return {
      kill,
      append: async (stream, revision, events, after) =>
        (!after || (await after)) && remote('append')(stream, revision, events),
      ...Object.fromEntries(['read', 'readLast', 'deleteKeyStream'].map((method) => [method, remote(method)])),
    };
  };
}
