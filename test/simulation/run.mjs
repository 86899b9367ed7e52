import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundleSimulation, inScratch } from './build.mjs';
import { tryMutants } from './mutate.mjs';

const [first, ...names] = process.argv.slice(2);

await inScratch(async (folder) => {
  if (first === '--mutants') return tryMutants(folder, names);
  const file = join(folder, 'simulation.mjs');
  await bundleSimulation(file);
  await import(pathToFileURL(file).href);
});
