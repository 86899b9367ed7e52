import type { Command } from 'commander';
import { print } from '../terminal';

export function register(program: Command): void {
  program
    .command('sign-in-link')
    .description('print a link that signs you in to the console, once, within ten minutes')
    .action(async () => {
      const [{ connect }, { sessionRoutes }] = await Promise.all([import('../client'), import('@deedgate/contracts')]);
      print((await connect().call(sessionRoutes.createSignInLink)).url);
    });
}
