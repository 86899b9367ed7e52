import { Argument, type Command, Option } from 'commander';

export interface Output {
  json?: boolean;
}
export interface Filters extends Output {
  status?: 'awaiting_review' | 'awaiting_release' | 'unknown';
  agent?: string;
  tool?: string;
  role?: string;
}
export interface Change extends Output {
  yes?: boolean;
  wait?: boolean;
}
export interface Vote extends Change {
  digest?: string;
  comment?: string;
  release?: boolean;
}

const load = () => import('./review-actions');

export function register(program: Command): void {
  const review = program.command('review').description('see and decide what waits for you');
  const command = (usage: string, description: string) =>
    review.command(usage).description(description).option('--json', 'print JSON');
  const change = (usage: string, description: string) =>
    command(usage, description)
      .option('-y, --yes', 'do not ask for confirmation')
      .option('--wait', 'wait until the action is settled, however long that takes');
  const vote = (usage: string, description: string) =>
    change(usage, description).option('--digest <digest>', 'act only if the request still has this digest');

  command('list', 'list the actions that wait for one of your roles, oldest first')
    .addOption(new Option('--status <status>').choices(['awaiting_review', 'awaiting_release', 'unknown']))
    .option('--agent <name>')
    .option('--tool <name>')
    .option('--role <role>')
    .action(async (options: Filters) => (await load()).list(options));

  command('show <id>', 'show an action in full').action(async (id: string, options: Output) =>
    (await load()).show(id, options),
  );

  vote('approve <id>', 'show a request, and approve what was shown')
    .option('--release', 'also release it, if it is irreversible')
    .option('--comment <text>')
    .action(async (id: string, options: Vote) => (await load()).approve(id, options));

  vote('reject <id>', 'show a request, and reject it')
    .option('--comment <text>', 'the agent sees this')
    .action(async (id: string, options: Vote) => (await load()).reject(id, options));

  vote('release <id>', 'let an approved irreversible effect run').action(async (id: string, options: Vote) =>
    (await load()).release(id, options),
  );

  vote('edit <id>', "replace a request's payload; it then needs approval afresh")
    .argument('<payload>', 'a JSON object, or @FILE')
    .action(async (id: string, payload: string, options: Vote) => (await load()).edit(id, payload, options));

  change('resolve <id>', 'say what came of an unknown outcome, or of a manual undo')
    .addArgument(new Argument('<result>').choices(['succeeded', 'failed']))
    .requiredOption('--comment <text>', 'how you know')
    .action(async (id: string, result: 'succeeded' | 'failed', options: Change & { comment: string }) =>
      (await load()).resolve(id, result, options),
    );

  change('undo <id>', 'roll back or compensate an effect').action(async (id: string, options: Change) =>
    (await load()).undo(id, options),
  );
}
