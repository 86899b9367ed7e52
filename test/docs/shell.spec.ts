/**
 * Runs each `sh` block of the manual, in order, in the folder of one real gate that has the configuration of
 * docs/agents.md and has finished the run `run_123`. A block that says `deedgate init` gets an empty folder instead.
 * DEEDGATE_TOKEN is the agent's on that page, and elsewhere that of a person with every role. A `js` block that starts
 * with its own name, as in `// denials.mjs`, lies in the folder. A comment `→ TEXT` says that the output holds TEXT.
 */
import { AgentClient, ReviewerClient } from '@deedgate/sdk';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { usePackage } from '../examples/package';
import { finished } from '../package/built';
import { SECRET } from '../support/desk-config';
import { describeWith, program } from '../support/needs';
import { CLI, ROOT, runCli, serveProcess } from '../support/process';
import { sendJson, serve } from '../support/providers/harness';
import { PAGES, promisedBy, spansOf, ticket, usualConfig, written } from './pages';

/** The blocks that are not run, by a command of theirs. Their commands and flags are still checked. */
const NOT_RUN = {
  'npm start': 'installs, and runs the whole suite; test/examples/start.spec.ts runs the rest of it',
  'npm install --global': 'needs a package registry; `npm run test:package` does it',
  'npx -y': 'needs a package registry; test/mcp/init.spec.ts does the same with the installed server',
  'docker compose': 'needs Docker',
  EVENTSTORE_URL: 'needs an EventStoreDB server',
  'npm run simulate': 'runs long batches; test/simulation runs a short one',
  bench: 'is a benchmark',
  'RUNS.jsonl': 'needs recordings that do not ship; test/examples/retail.spec.ts plays them',
};
const says = ({ code }, words) => code.includes(words);
const isRun = (block) => !Object.keys(NOT_RUN).some((words) => says(block, words));

test.each(Object.entries(NOT_RUN))('a block that says "%s" is not run, since it %s', (words) =>
  expect(written('sh').some((block) => says(block, words))).toBe(true),
);

describe('names', () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const helps = new Map();
  async function helpOf(path) {
    if (!helps.has(path.join())) helps.set(path.join(), (await runCli([...path, '--help'])).stdout);
    return helps.get(path.join());
  }

  /** The words that the command line does not know. `list|show` names two commands, and `…` any. */
  async function unknownAmong(words, path = []) {
    const help = await helpOf(path);
    const commands = [...(help.split('\nCommands:')[1] ?? '').matchAll(/^ {2}([\w-]+)/gm)].map(([, name]) => name);
    if (commands.length === 0 || words.length === 0 || words[0] === '…') {
      const flags = help.match(/--[\w-]+/g);
      return (words.join(' ').match(/(?<![\w-])--[\w-]+/g) ?? []).filter((flag) => !flags.includes(flag));
    }
    const names = words[0].split(/\\?\|/);
    const unknown = names.filter((name) => !commands.includes(name));
    return unknown.length > 0 ? unknown : unknownAmong(words.slice(1), [...path, names[0]]);
  }

  test.each(PAGES)('each command, flag, script and program that %s names exists', async (page) => {
    const blocks = written('sh').filter((block) => block.place.startsWith(`${page}:`) && !isRun(block));
    const lines = [...blocks.map(({ code }) => code), ...spansOf(page)].join('\n').replace(/"[^"\n]*"| # .*/g, '');
    const found = (pattern) => [...lines.matchAll(pattern)].map(([, text]) => text);
    const unknown = [
      ...found(/\bnpm (?:run |(?=start|test))([\w:-]+)/g).filter((name) => !(name in scripts)),
      ...found(/\bnode (\S+\.mjs)/g).filter((file) => !existsSync(join(ROOT, file))),
    ];
    for (const command of found(/(?:^| )deedgate ([^&\n]+)/gm))
      unknown.push(...(await unknownAmong(command.trim().split(/ +/))));
    expect(unknown).toEqual([]);
  });
});

const pkg = usePackage();

// `serve` takes a free port, and is stopped once it listens. `curl` fails where the gate refuses.
const PRELUDE = `
deedgate() {
  if [ "$1" != serve ]; then "$NODE" "$CLI" "$@"; return; fi
  : > serve.log
  "$NODE" "$CLI" "$@" --port 0 >> serve.log &
  until grep -q 'The gate is listening' serve.log; do kill -0 $!; sleep 0.05; done
  kill $!
  wait
}
curl() { command curl --silent --show-error --fail-with-body "$@"; }
`;

describeWith(program('curl', '--version', 'curl 7.82 or later'), 'shell', () => {
  const tokens = { AGENT_TOKEN: 'agent-token', LEAD_TOKEN: 'lead-token', AUDITOR_TOKEN: 'auditor-token' };
  const env = { PATH: process.env.PATH, NODE: process.execPath, CLI, DESK_SECRET: SECRET, ...tokens };
  let desk, gate;

  beforeAll(async () => {
    desk = await serve(({ body }, response) => sendJson(response, 200, ticket(JSON.parse(body).payload)));
    const config = parse(usualConfig);
    config.connectors.desk.url = desk.url;
    config.people.lead.roles.push('auditor', 'operator');
    writeFileSync(pkg.path('deedgate.yaml'), stringify(config));
    for (const { code } of written('js')) {
      const [, name] = /^\/\/ ([\w-]+\.mjs)\n/.exec(code) ?? [];
      if (name) writeFileSync(pkg.path(name), code);
    }
    gate = await serveProcess(['serve', '--port', '0'], { cwd: pkg.path(), env });

    const run = new AgentClient({ url: gate.url, token: tokens.AGENT_TOKEN }).run({ id: 'run_123', user: 'u_456' });
    const waiting = await run.request('update_ticket_status', { id: 'T-123', status: 'closed' });
    await new ReviewerClient({ url: gate.url, token: tokens.LEAD_TOKEN }).approve(waiting, { wait: 30 });
  });
  afterAll(async () => {
    await gate?.stop();
    await desk?.close();
  });

  test.each(written('sh').filter(isRun))('the commands at $place work', async (block) => {
    const token = block.place.startsWith('docs/agents.md') ? tokens.AGENT_TOKEN : tokens.LEAD_TOKEN;
    const { code, stdout, stderr } = await finished('sh', ['-ec', PRELUDE + block.code], {
      cwd: says(block, 'deedgate init') ? mkdtempSync(pkg.path('empty-')) : pkg.path(),
      env: { ...env, DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: token },
    });
    if (code !== 0) throw new Error(`It ended with ${code}:\n${stdout}\n${stderr}`);
    for (const text of promisedBy(block.code)) expect(stdout).toContain(text);
  });
});
