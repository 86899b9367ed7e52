import { build } from 'esbuild';
import { builtPackage } from '../package/built';

let built;
beforeAll(() => (built = builtPackage()));
afterAll(() => built.remove());

test('deedgate/sdk bundles for a browser, and brings no package of the server', async () => {
  const { metafile } = await build({
    stdin: { contents: "export * from 'deedgate/sdk'", resolveDir: built.folder },
    bundle: true,
    platform: 'browser',
    format: 'esm',
    metafile: true,
    write: false,
  });
  const packages = Object.keys(metafile.inputs).flatMap((path) => /node_modules\/([^/]+)/.exec(path)?.[1] ?? []);
  expect([...new Set(packages)].sort()).toEqual(['jsonc-parser', 'safe-stable-stringify', 'zod']);
});
