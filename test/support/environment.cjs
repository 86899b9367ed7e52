const { TestEnvironment } = require('jest-environment-node');

/** Gives tests Node's own loader as `nativeImport`, for packages that Jest's loader cannot run. */
module.exports = class extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.nativeImport = (specifier) => import(specifier);
  }
};
