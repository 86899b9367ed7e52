import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle, inScratch } from './build.mjs';

await inScratch(async (folder) => {
  const file = join(folder, 'simulation.mjs');
  await bundle('test/simulation/main.ts', file);
  await import(pathToFileURL(file).href);
});
