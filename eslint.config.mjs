import nx from '@nx/eslint-plugin';
import ts from 'typescript-eslint';

const frameworksAndIo = ['@nestjs/*', 'fastify', 'better-sqlite3', 'kafkajs', '@eventstore/*', 'undici', 'pino'];
const libraries = ['type:pure', 'type:infra', 'type:client'];

export default [
  { ignores: ['**/dist', '**/node_modules', '**/.tools', '.nx', 'coverage'] },
  ...ts.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  ...ts.config({
    files: ['{libs,services}/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { '@nx': nx },
    rules: {
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@nx/enforce-module-boundaries': [
        'error',
        {
          depConstraints: [
            { sourceTag: 'type:pure', onlyDependOnLibsWithTags: ['type:pure'], bannedExternalImports: frameworksAndIo },
            { sourceTag: 'type:client', onlyDependOnLibsWithTags: ['type:pure', 'type:client'] },
            { sourceTag: 'type:infra', onlyDependOnLibsWithTags: libraries },
            { sourceTag: 'type:service', onlyDependOnLibsWithTags: libraries },
            { sourceTag: 'type:root', onlyDependOnLibsWithTags: [...libraries, 'type:service'] },
          ],
        },
      ],
    },
  }),
  {
    // Nx tags do not see Node's own modules.
    files: ['libs/{contracts,domain,rules}/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns: ['node:*', '!node:crypto', '!node:util'] }] },
  },
];
