import type { Command } from 'commander';

const load = () => import('./backup-actions');

export function register(program: Command): void {
  program
    .command('backup')
    .description("copy an embedded gate's log and keys, while it runs")
    .argument('<folder>', 'a new folder to write')
    .option('--data <dir>', "the gate's data folder", '.deedgate')
    .action(async (folder: string, { data }: { data: string }) => (await load()).backup(data, folder));

  program
    .command('restore')
    .description('make a data folder from a backup; the gate then starts halted')
    .argument('<folder>', 'the backup')
    .option('--data <dir>', 'the data folder to make', '.deedgate')
    .action(async (folder: string, { data }: { data: string }) => (await load()).restore(folder, data));
}
