import type { Command } from 'commander';

/**
 * Each of these files is loaded for every command, so it imports only types and `../terminal`, and loads the rest with
 * `await import()` inside its action. An error thrown there is printed, and ends the program with status 1.
 */
export const commands: ((program: Command) => void)[] = [
  // In the order that `--help` lists them.
  (await import('./init')).register,
  (await import('./serve')).register,
  (await import('./mcp')).register,
  (await import('./config')).register,
  (await import('./review')).register,
  (await import('./sign-in-link')).register,
  (await import('./control')).register,
  (await import('./audit')).register,
  (await import('./evaluate')).register,
  (await import('./erase')).register,
  (await import('./backup')).register,
];
