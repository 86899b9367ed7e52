import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';

const { out } = parseArgs({ options: { out: { type: 'string', default: 'dist' } } }).values;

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
      return { loader: 'js', contents: code };
    }),
};

rmSync(out, { recursive: true, force: true });
await build({
  entryPoints: { cli: 'services/cli/src/main.ts' },
  outdir: out,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  sourcemap: true,
  plugins: [swc],
});
