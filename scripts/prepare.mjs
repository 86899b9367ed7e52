// npm runs this before it packs, on an install from a git URL, and after a plain install in a checkout.
import { existsSync } from 'node:fs';

if (existsSync('node_modules/esbuild')) {
  await import('./build.mjs');
} else if (process.env.npm_config_global === 'true' || process.env.npm_command === 'pack') {
  // A global install from git gets no development dependencies. Going on would install a package with nothing in it.
  console.error(
    'Cannot build without the development dependencies. In a clone, run "npm ci" and "npm pack", then install the tarball.',
  );
  process.exitCode = 1;
}
