import type { Command } from 'commander';

export interface ReplayOptions {
  agent?: string;
  json?: boolean;
}
export interface BacktestOptions {
  since?: string;
  json?: boolean;
}
export interface TestOptions {
  config: string;
  junit?: string;
}

export function register(program: Command): void {
  program
    .command('test')
    .description('run scenario files against a configuration, with scripted tools and people; needs no running gate')
    .argument('[paths...]', 'scenario files, or folders of them', ['scenarios'])
    .option('--config <file>', 'the configuration', 'deedgate.yaml')
    .option('--junit <file>', 'also write the results as JUnit XML')
    .action(async (paths: string[], options: TestOptions) => (await import('./test-action')).test(paths, options));

  program
    .command('backtest <rulebook>')
    .description("list the past decisions that a configuration file's rules would change (auditors)")
    .option('--since <time>', 'report from this date or RFC 3339 time on')
    .option('--json', 'print JSON Lines')
    .action(async (file: string, options: BacktestOptions) =>
      (await import('./backtest-action')).backtest(file, options),
    );

  program
    .command('replay <run>')
    .description("derive a run's decisions again, with no effect; exits 1 if any differs (auditors)")
    .option('--agent <name>', 'needed when two agents used the run id')
    .option('--json', 'print JSON')
    .action(async (run: string, options: ReplayOptions) => (await import('./replay-action')).replay(run, options));
}
