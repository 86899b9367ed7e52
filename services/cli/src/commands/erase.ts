import type { Command } from 'commander';

export interface EraseOptions {
  yes?: boolean;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('erase <user>')
    .description("destroy a user's keys and cancel their open actions; the log still verifies (operators)")
    .option('-y, --yes', 'do not ask for confirmation')
    .option('--json', 'print JSON')
    .action(async (user: string, options: EraseOptions) => (await import('./erase-action')).erase(user, options));
}
