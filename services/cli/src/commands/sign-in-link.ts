import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('sign-in-link')
    .description('print a link that signs you in to the console, once, within ten minutes')
    .action(async () => (await import('./sign-in-link-action')).signInLink());
}
