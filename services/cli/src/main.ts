#!/usr/bin/env node
import { Command } from 'commander';
import { commands } from './commands/index';
import { fail } from './terminal';

const program = new Command('deedgate')
  .description('The gate between AI agents and the real world.')
  .addHelpText('after', '\nClient commands find the gate by DEEDGATE_URL and DEEDGATE_TOKEN.');
for (const register of commands) register(program);

// A reader that stops early, as `head` does, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error);
  process.exit();
});

await program.parseAsync().catch(fail);
