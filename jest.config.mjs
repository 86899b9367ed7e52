import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

const { paths } = JSON.parse(readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8')).compilerOptions;

// Jest cannot require() an ES module before Node 24.9, so swc rewrites these packages as CommonJS.
const esmOnly = [
  '@marcbachmann',
  '@nestjs',
  '@octokit',
  'before-after-hook',
  'content-type',
  'cookie',
  'get-port',
  'jose',
  'oauth4webapi',
  'openid-client',
  'p-limit',
  'path-to-regexp',
  'universal-user-agent',
  'yocto-queue',
];

export default {
  testEnvironment: '<rootDir>/test/support/environment.cjs',
  testSequencer: '<rootDir>/test/support/sequencer.cjs',
  roots: ['libs', 'services', 'test'],
  testMatch: ['**/*.spec.ts'],
  testTimeout: 60_000,
  // Many suites spend their time waiting for other processes, so even two cores keep three workers busy.
  maxWorkers: Math.max(3, availableParallelism() - 1),
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([name, [file]]) => [`^${name}$`, `<rootDir>/${file}`]),
  ),
  transformIgnorePatterns: [`/node_modules/(?!(.*/node_modules/)?(${esmOnly.join('|')})/)`],
  transform: {
    '\\.(tsx?|m?js)$': [
      '@swc/jest',
      {
        swcrc: false,
        module: { type: 'commonjs' },
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
};
