import type { Command } from 'commander';

const load = () => import('./config-actions');

export function register(program: Command): void {
  const config = program.command('config').description('check and apply configuration');

  config
    .command('check')
    .description('report every problem in a configuration, with its line')
    .argument('[file]', 'the configuration', 'deedgate.yaml')
    .option('--no-secrets', 'do not require its secrets to be set')
    .action(async (file: string, options: { secrets: boolean }) => (await load()).check(file, options));

  config
    .command('schema')
    .description('print the JSON Schema of a configuration, for editors')
    .action(async () => (await load()).schema());
}
