import type { Command } from 'commander';

const queries = () => import('./audit-queries');
const proof = () => import('./audit-proof');
const offline = () => import('./audit-verify');

/** Options that go to the gate as they are, which checks them. */
export type Given = Record<string, string | undefined>;
export interface AsJson {
  json?: boolean;
}

const json = (command: Command) => command.option('--json', 'print JSON');
const who = (command: Command) => command.option('--user <id>').option('--agent <name>');
const limit = (command: Command) => command.option('--limit <count>', 'show the newest so many, at most 500', '50');
const period = (command: Command) =>
  command
    .option('--since <time>', 'an RFC 3339 time, or a date in UTC')
    .option('--until <time>', 'included, as is a whole date');
const ofAgent = (command: Command) => command.option('--agent <name>', 'needed when two agents used the run id');

function registerTrail(audit: Command): void {
  limit(period(who(audit.command('search'))))
    .description('search the audit trail')
    .option('--tool <name>')
    .option('--resource <name>')
    .option('--status <status>')
    .option('--reviewer <name>')
    .option('--kind <kind>', 'support, read or effect')
    .option('--csv', 'print every match as CSV')
    .option('--jsonl', 'print every match as JSON Lines')
    .action(async (options: Given) => (await queries()).search(options));

  json(audit.command('explain <action>'))
    .description("tell an action's story: input, evidence, rules, approvers, state before, result, undo")
    .action(async (id: string, options: AsJson) => (await queries()).explain(id, options));

  json(limit(who(audit.command('compensation'))))
    .description('list effects, and whether each can be undone')
    .option('--tool <name>')
    .option('--state <state>', 'undoable, undoing, undone, undo_failed or not_undoable')
    .action(async (options: Given) => (await queries()).compensation(options));

  json(limit(period(who(audit.command('runs')))))
    .description('list runs')
    .option('--failure <kind>', 'one of the ten kinds, or any')
    .action(async (options: Given) => (await queries()).runs(options));

  ofAgent(audit.command('trace <run>'))
    .description("print a run's trace as JSON")
    .action(async (id: string, options: Given) => (await queries()).trace(id, options));

  ofAgent(audit.command('label <run> <kind>'))
    .description('name a failure whose kind the log does not show')
    .option('--action <id>', 'the step that failed')
    .option('--note <text>')
    .option('--remove', 'withdraw the label')
    .action(async (id: string, kind: string, options: Given) => (await queries()).label(id, kind, options));
}

function registerReports(audit: Command): void {
  json(audit.command('drift'))
    .description('report agents that asked above their ceiling, and lowered gate levels')
    .action(async (options: AsJson) => (await queries()).drift(options));

  json(period(audit.command('health')))
    .description('report how fast and how readily people approve')
    .option('--quick <duration>', 'an approval within this time was too quick to have been read (default: 5s)')
    .action(async (options: Given) => (await queries()).health(options));

  audit
    .command('stats')
    .description('count events and actions, as JSON')
    .action(async () => (await queries()).statistics());

  audit
    .command('project <file>')
    .description('run your own projection over the log, and print its result as JSON')
    .option('--export <file>', 'read an export, offline, instead of the running gate')
    .action(async (file: string, options: Given) => (await import('./audit-project')).project(file, options.export));

  audit
    .command('rebuild')
    .description('build the audit projections again from the log, while the gate runs')
    .action(async () => (await import('./audit-rebuild')).rebuild());
}

function registerProof(audit: Command): void {
  audit
    .command('export')
    .description('print all events so far, one a line, then their signed checkpoint')
    .option('--out <file>', 'write to this file instead')
    .action(async (options: Given) => (await proof()).exportLog(options.out));

  audit
    .command('key')
    .description('print the public key of checkpoints, and after it any earlier ones')
    .action(async () => (await proof()).key());

  audit
    .command('rotate-key')
    .description('make a new key for checkpoints (operators)')
    .option('-y, --yes', 'do not ask for confirmation')
    .action(async (options: { yes?: boolean }) => (await proof()).rotateKey(options));

  audit
    .command('checkpoint')
    .description('print a signed checkpoint of the log, to keep elsewhere')
    .option('--extends <old>', 'first prove that the log extends this older checkpoint; needs --key')
    .option('--key <file>', 'the public key')
    .action(async (options: Given) => (await proof()).checkpoint(options));

  audit
    .command('receipt <action>')
    .description("print the proof that an action's events are in the log")
    .action(async (id: string) => (await proof()).receipt(id));

  audit
    .command('verify <file>')
    .description('check an export, offline; exit 1 names the first bad event')
    .requiredOption('--key <file>', 'what `deedgate audit key` printed')
    .option('--checkpoint <old>', 'an older checkpoint, receipt or export, which this one must extend')
    .action(async (file: string, options: { key: string; checkpoint?: string }) =>
      (await offline()).verify(file, options),
    );

  audit
    .command('verify-receipt <file>')
    .description('check a receipt, offline')
    .requiredOption('--key <file>', 'what `deedgate audit key` printed')
    .action(async (file: string, options: { key: string }) => (await offline()).verifyReceiptFile(file, options));
}

export function register(program: Command): void {
  const audit = program.command('audit').description('search, explain, export and verify the log (auditors)');
  registerTrail(audit);
  registerReports(audit);
  registerProof(audit);
}
