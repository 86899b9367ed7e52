import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { ROOT, runCli, serveProcess } from '../support/process';

export const serverFile = (name) => join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
export const nodeCommand = (...args) => [process.execPath, ...args].map((word) => `"${word}"`).join(' ');

/** An empty folder in which a user runs `deedgate init`, and then the gate. */
export function newProject() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'deedgate-init-')));
  const read = (file) => readFileSync(join(cwd, file), 'utf8');
  let gate;
  return {
    cwd,
    read,
    path: (file) => join(cwd, file),
    secrets: () => parseEnv(read('.env')),
    run: (args, env) => runCli(args, { cwd, env }),
    serve: async (options) =>
      (gate = await serveProcess(
        ['serve', '--port', '0', '--config', join(cwd, 'deedgate.yaml'), '--data', join(cwd, '.deedgate')],
        options,
      )),
    async remove() {
      await gate?.stop();
      rmSync(cwd, { recursive: true });
    },
  };
}
