import { build } from 'esbuild';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** Edits the product's source on its way into the bundle, and fails if the text to edit is not there. */
const mutate = ({ file, find, replace }) => ({
  name: 'mutate',
  setup(bundler) {
    const path = join(ROOT, file);
    const source = readFileSync(path, 'utf8');
    const contents = source.replace(find, replace);
    if (contents === source) throw new Error(`${file} no longer holds ${find}`);
    bundler.onLoad({ filter: /\.ts$/ }, (args) => (args.path === path ? { contents, loader: 'ts' } : undefined));
  },
});

export const bundle = (entry, outfile, mutation, options) =>
  build({
    entryPoints: [join(ROOT, entry)],
    outfile,
    tsconfig: join(ROOT, 'tsconfig.base.json'),
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    logLevel: 'error',
    plugins: mutation ? [mutate(mutation)] : [],
    ...options,
  });

export const bundleSimulation = (outfile, mutation) =>
  bundle('test/simulation/main.ts', outfile, mutation, {
    format: 'esm',
    packages: 'external',
    alias: { 'lru-cache': join(import.meta.dirname, 'small-cache.ts') },
  });

/** Lends a folder from which bundles can find the installed packages. */
export async function inScratch(work) {
  const cache = join(ROOT, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(realpathSync(cache), 'simulation-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
