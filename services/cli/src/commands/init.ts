import type { Command } from 'commander';

export interface InitOptions {
  mcp?: string;
  read?: string[];
}

const addNames = (names: string, earlier: string[] = []) => [...earlier, ...names.split(/[\s,]+/).filter(Boolean)];

export function register(program: Command): void {
  program
    .command('init')
    .description('write a configuration for one person, and its secrets, in this folder')
    .option('--mcp <command>', "put an MCP server behind the gate: its command, in quotes, or the server's URL")
    .option('--read <tools>', 'its tools that only read, and so need no review, as in "search,get_*"', addNames)
    .action(async (options: InitOptions) => (await import('./init-action')).init(options));
}
