import type { Command } from 'commander';

const load = () => import('./control-actions');

export function register(program: Command): void {
  const scoped = (name: string) =>
    program
      .command(name)
      .option('--agent <name>', "only this agent's effects")
      .option('--tool <name>', "only this tool's effects")
      .option('--json', 'print JSON');

  scoped('halt')
    .description('hold effects until they are resumed (operators)')
    .option('--reason <text>', 'recorded in the log', 'Halted from the command line')
    .action(async (options: Scope & { reason: string }) => (await load()).halt(options));

  scoped('resume')
    .description('lift the halt of the same scope (operators)')
    .option('--reason <text>', 'recorded in the log')
    .option('-y, --yes', 'do not ask for confirmation')
    .action(async (options: Scope & { yes?: boolean }) => (await load()).resume(options));
}

export interface Scope {
  agent?: string;
  tool?: string;
  reason?: string;
  json?: boolean;
}
