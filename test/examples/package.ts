import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { builtPackage } from '../package/built';
import { ROOT } from '../support/process';

/** A copy of the built package with its examples, which find `deedgate/sdk` there as they do in a clone. */
export function usePackage() {
  let copy;
  beforeAll(() => {
    copy = builtPackage();
    const filter = (path) => !/[\\/]\.(env|deedgate)$/.test(path);
    for (const part of ['examples', 'scripts', 'package-lock.json'])
      cpSync(join(ROOT, part), join(copy.folder, part), { recursive: true, filter });
  });
  afterAll(() => copy.remove());
  return { path: (...parts) => join(copy.folder, ...parts), load: (path) => copy.load(path) };
}
