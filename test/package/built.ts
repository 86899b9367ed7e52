import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { CLI, ROOT } from '../support/process';

/** Runs a program to its end, whatever its exit status. */
export const finished = (command, args, options = {}) =>
  promisify(execFile)(command, args, { maxBuffer: 1 << 26, ...options }).then(
    ({ stdout, stderr }) => ({ code: 0, stdout, stderr }),
    ({ code, signal, stdout, stderr }) => ({ code: code ?? signal, stdout, stderr }),
  );

/**
 * Copies the built package into a temporary folder. A file placed there imports `deedgate/…` through the package's own
 * `exports`, as a user's would.
 */
export function builtPackage() {
  const folder = mkdtempSync(join(tmpdir(), 'deedgate-package-'));
  cpSync(join(ROOT, 'package.json'), join(folder, 'package.json'));
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  cpSync(dirname(CLI), join(folder, 'dist'), { recursive: true });
  return {
    folder,
    cli: join(folder, 'dist/cli.js'),
    load: (path) => nativeImport(pathToFileURL(join(folder, path)).href),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
