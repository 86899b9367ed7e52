import type { Command } from 'commander';
import { register as audit } from './audit';
import { register as backup } from './backup';
import { register as config } from './config';
import { register as control } from './control';
import { register as erase } from './erase';
import { register as evaluate } from './evaluate';
import { register as init } from './init';
import { register as mcp } from './mcp';
import { register as review } from './review';
import { register as serve } from './serve';
import { register as signInLink } from './sign-in-link';

/**
 * Each of these files is loaded for every command, so it imports only types and `../terminal`, and loads the rest with
 * `await import()` inside its action. An error thrown there is printed, and ends the program with status 1.
 */
export const commands: ((program: Command) => void)[] = [
  // In the order that `--help` lists them.
  init,
  serve,
  mcp,
  config,
  review,
  signInLink,
  control,
  audit,
  evaluate,
  erase,
  backup,
];
