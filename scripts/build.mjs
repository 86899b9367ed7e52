import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const flags = parseArgs({
  options: {
    out: { type: 'string', default: 'dist' },
    'no-console': { type: 'boolean' },
    'no-types': { type: 'boolean' },
  },
}).values;
const out = resolve(flags.out);
process.chdir(join(import.meta.dirname, '..'));

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const packages = Object.keys({ ...dependencies, ...peerDependencies });

// Every client command loads these, whose many files take Node longer to find and read than the command takes to run.
// Each is given with its licence file.
const inlined = { commander: 'LICENSE', zod: 'LICENSE', 'jsonc-parser': 'LICENSE.md' };

// esbuild drops the decorator metadata that Nest injects by, so swc compiles and esbuild only bundles.
const swc = {
  name: 'swc',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const { code } = await transformFile(path, {
        swcrc: false,
        sourceMaps: 'inline',
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      });
      // The same binding, in the form that lets esbuild drop zod's locales and whatever else is unused.
      return { loader: 'js', contents: code.replace(/^import { z } from (["']zod["'])/m, 'import * as z from $1') };
    }),
};

// Commands that only call a gate. A chunk shared with the server would have them build every schema at each start, so
// each is a bundle of its own, with just the files that it uses.
const CLIENT_COMMANDS = [
  'audit-proof',
  'audit-queries',
  'audit-rebuild',
  'control-actions',
  'erase-action',
  'mcp-bridge',
  'replay-action',
  'review-actions',
  'sign-in-link-action',
];

const clientCommandsApart = {
  name: 'client-commands-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: new RegExp(`^\\./(${CLIENT_COMMANDS.join('|')})$`) }, ({ path, kind }) =>
      kind === 'dynamic-import' ? { path: `./commands/${basename(path)}.js`, external: true } : undefined,
    ),
};

const usedFilesOnly = {
  name: 'used-files-only',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^@deedgate\// }, ({ path }) => ({
      path: resolve('libs', basename(path), 'src/index.ts'),
      sideEffects: false,
    })),
};

const shared = {
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  sourcemap: true,
};

async function buildCli() {
  const options = {
    ...shared,
    external: packages.filter((name) => !(name in inlined)),
    mainFields: ['module', 'main'],
  };
  await build({
    ...options,
    entryPoints: { cli: 'services/cli/src/main.ts' },
    outdir: out,
    // For commander, which is CommonJS and needs only Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule;' },
    plugins: [swc, clientCommandsApart],
  });
  await build({
    ...options,
    entryPoints: CLIENT_COMMANDS.map((name) => `services/cli/src/commands/${name}.ts`),
    outdir: join(out, 'commands'),
    splitting: false,
    sourcemap: false,
    plugins: [swc, usedFilesOnly],
  });
  const licenses = Object.entries(inlined).map(
    ([name, file]) => `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`,
  );
  writeFileSync(join(out, 'licenses.txt'), licenses.join('\n'));
}

// Each file here is a subpath of the package: `ai.ts` is `deedgate/sdk/ai`.
const ENTRIES = 'libs/sdk/src/entries';
const sdkEntries = {
  index: 'libs/sdk/src/public.ts',
  ...Object.fromEntries(
    readdirSync(ENTRIES)
      .filter((file) => !file.endsWith('.spec.ts'))
      .map((file) => [basename(file, '.ts'), join(ENTRIES, file)]),
  ),
};

// A bundle of its own, so that it can share no chunk with the server.
const buildSdk = () => build({ ...shared, entryPoints: sdkEntries, outdir: join(out, 'sdk'), external: packages });

async function buildTypes() {
  const { emitDeclarations } = await import('./declarations.mjs');
  emitDeclarations(Object.values(sdkEntries), join(out, 'types'));
}

async function buildConsole() {
  const vite = await import('vite');
  const configFile = 'services/console/vite.config.mjs';
  await vite.build({ configFile, logLevel: 'warn', build: { outDir: join(out, 'console') } });
}

rmSync(out, { recursive: true, force: true });
await Promise.all([buildCli(), buildSdk()]);
if (!flags['no-console']) await buildConsole();
if (!flags['no-types']) await buildTypes();
