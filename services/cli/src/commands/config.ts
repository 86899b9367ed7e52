import type { Command } from 'commander';

const load = () => import('./config-actions');

export interface ApplyOptions {
  dryRun?: boolean;
  json?: boolean;
  yes?: boolean;
}

export function register(program: Command): void {
  const config = program.command('config').description('check and apply configuration');

  config
    .command('check')
    .description('report every problem in a configuration, with its line')
    .argument('[file]', 'the configuration', 'deedgate.yaml')
    .option('--no-secrets', 'do not require its secrets to be set')
    .action(async (file: string, options: { secrets: boolean }) => (await load()).check(file, options));

  config
    .command('apply')
    .description("put a file's rulebook in force in a running gate (operators)")
    .argument('[file]', 'the configuration', 'deedgate.yaml')
    .option('--dry-run', 'only show which waiting actions it affects')
    .option('--json', 'print JSON')
    .option('-y, --yes', 'do not ask for confirmation')
    .action(async (file: string, options: ApplyOptions) => (await import('./config-apply')).apply(file, options));

  config
    .command('schema')
    .description('print the JSON Schema of a configuration, for editors')
    .action(async () => (await load()).schema());
}
