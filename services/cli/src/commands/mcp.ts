import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('mcp')
    .description("connect an MCP client to a running gate over stdio, with an agent's token")
    .addHelpText('after', '\nDEEDGATE_USER and DEEDGATE_RUN name the user and the run, if set.')
    .action(async () => (await import('./mcp-bridge')).bridge());
}
