import { type Command, InvalidArgumentError } from 'commander';

export interface ServeOptions {
  config: string;
  port: number;
  host: string;
  data: string;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be a number from 0 to 65535.');
  return Number(text);
}

export function register(program: Command): void {
  program
    .command('serve')
    .description('run the gate, or some of its services')
    .argument('[services...]', 'intake, policy, review, execution, audit or relay (default: all of them)')
    .option('--config <file>', 'the configuration', 'deedgate.yaml')
    .option('--port <port>', 'the port to listen on', parsePort, 7400)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--data <dir>', 'where the log, its indexes and its keys are kept', '.deedgate')
    .action(async (services: string[], options: ServeOptions) =>
      (await import('./serve-action')).serve(services, options),
    );
}
