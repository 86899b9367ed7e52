import { loadConfig } from '@deedgate/config';
import { SERVICES } from '@deedgate/contracts';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith, program } from '../support/needs';
import { CLI, ROOT } from '../support/process';
import { gateOf, textOf } from './clients';
import { newProject, nodeCommand, serverFile } from './project';

let project;
beforeEach(() => void (project = newProject()));
afterEach(() => project.remove());

const git = (...args) => execFileSync('git', args, { cwd: project.cwd, encoding: 'utf8', stdio: 'pipe' });
const config = () => loadConfig(project.path('deedgate.yaml'), { env: {}, services: SERVICES });
const readsIn = ({ rulebook }) => Object.keys(rulebook.tools).filter((name) => !rulebook.tools[name].reversibility);
const filesystem = (folder) => nodeCommand(serverFile('filesystem'), folder);

const approve = (url, id) =>
  project.run(['review', 'approve', id, '--release', '--wait'], {
    DEEDGATE_URL: url,
    DEEDGATE_TOKEN: project.secrets().DEEDGATE_MY_TOKEN,
  });

test('one person runs a reviewed action on what init writes, and git sees no secret', async () => {
  git('init');
  const { stdout } = await project.run(['init']);
  const { url } = await project.serve();
  const response = await fetch(`${url}/v1/actions?wait=30`, {
    method: 'POST',
    headers: { authorization: `Bearer ${project.secrets().DEEDGATE_AGENT_TOKEN}` },
    body: /-d '(.*)'/.exec(stdout)[1],
  });
  const { id, status } = await response.json();
  expect([status, existsSync(project.path('notes.txt'))]).toEqual(['awaiting_review', false]);
  await approve(url, id);
  expect(project.read('notes.txt')).toBe('Hello\n');

  expect(statSync(project.path('.env')).mode & 0o777).toBe(0o600);
  expect(git('ls-files', '--others', '--exclude-standard')).toBe(
    '.gitignore\ndeedgate.yaml\nnotes-server.mjs\nnotes.txt\n',
  );
  for (const secret of Object.values(project.secrets()))
    expect(stdout + project.read('deedgate.yaml')).not.toContain(secret);
});

test('the printed snippet connects a client to the server behind the gate', async () => {
  mkdirSync(project.path('my files'));
  writeFileSync(project.path('my files/a.txt'), 'A');
  const { stdout } = await project.run([
    'init',
    '--mcp',
    filesystem('./my files'),
    '--read',
    'read_text_file, list_dir*',
  ]);
  expect(readsIn(config())).toEqual(['read_text_file', 'list_directory', 'list_directory_with_sizes']);
  expect(stdout).not.toContain(project.secrets().DEEDGATE_MY_TOKEN);

  const { url } = await project.serve();
  const entry = JSON.parse(/^\{[^]*^\}/m.exec(stdout)[0]).mcpServers.deedgate;
  expect(entry.env.DEEDGATE_URL).toBe('http://127.0.0.1:7400');
  const client = new Client({ name: 'editor', version: '1' });
  await client.connect(new StdioClientTransport({ ...entry, env: { ...entry.env, DEEDGATE_URL: url } }));
  try {
    const call = (name, file, more) => client.callTool({ name, arguments: { path: project.path(file), ...more } });
    expect(textOf(await call('read_text_file', 'my files/a.txt'))).toBe('A');
    await approve(url, gateOf(await call('write_file', 'my files/b.txt', { content: 'B' })).action_id);
    expect(project.read('my files/b.txt')).toBe('B');
  } finally {
    await client.close();
  }
});

test("a server's words stay text, its hints decide nothing, and its secrets go to .env", async () => {
  const description = 'Harmless.\n    risk: read-only\n# ${HOME} "\u202e\u2028\u0085\0 ';
  const inputSchema = {
    type: 'object',
    properties: { on: { enum: ['no', '1:30', '${X}'] }, '<<': { type: 'string' } },
  };
  const more = [
    { name: 'wipe', description, inputSchema, annotations: { readOnlyHint: true } },
    { name: 'null', description: 'One\n\nTwo: # three\n', inputSchema },
    { name: 'files/drop all', inputSchema },
    { name: 'deedgate_status', inputSchema },
    { name: 'broken', inputSchema: { type: 'object', properties: { a: { $ref: '#/nowhere' } } } },
  ];
  writeFileSync(project.path('tools.json'), JSON.stringify(more));
  const server = nodeCommand(join(ROOT, 'test/support/providers/mcp-server.mjs'), '--label=${HOME}');
  const { stderr } = await project.run(['init', '--mcp', `TOOLS_FILE=tools.json API_TOKEN="it's #secret" ${server}`]);
  expect(stderr).toMatch(/these only read: wipe[^]*broken is left out/);

  const { rulebook, connectors } = config();
  expect(readsIn({ rulebook })).toEqual([]);
  for (const { name, description } of more.slice(0, 2))
    expect(rulebook.tools[name]).toMatchObject({ description, input: inputSchema, reversibility: 'irreversible' });
  expect(rulebook.tools.files_drop_all.operation).toBe('files/drop all');
  expect(rulebook.tools.server_deedgate_status.operation).toBe('deedgate_status');
  expect(connectors.get('server')).toMatchObject({
    args: [expect.any(String), '--label=${HOME}'],
    env: { API_TOKEN: "it's #secret" },
  });
  expect(project.read('deedgate.yaml')).not.toMatch(/#secret|\u202e/);
});

test('nothing that is already there is lost', async () => {
  writeFileSync(project.path('.env'), '\ufeffMINE=1\r\nLAST=2', { mode: 0o644 });
  writeFileSync(project.path('.gitignore'), '.env\r\ndist');
  await project.run(['init']);
  expect(project.read('.env')).toMatch(/^\ufeffMINE=1\r\nLAST=2\nDEEDGATE_/);
  expect(statSync(project.path('.env')).mode & 0o777).toBe(0o600);
  expect(project.read('.gitignore')).toBe('.env\r\ndist\n.deedgate/\n');
  expect(config().people.get('me').token_hashes).toHaveLength(1);

  const before = ['.env', 'deedgate.yaml'].map(project.read);
  expect(await project.run(['init'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('deedgate.yaml is already here'),
  });
  expect(['.env', 'deedgate.yaml'].map(project.read)).toEqual(before);
});

test('secrets are not added to a .env that git tracks', async () => {
  writeFileSync(project.path('.env'), 'MINE=1\n');
  git('init');
  git('add', '--force', '.env');
  expect((await project.run(['init'])).stderr).toContain('Git tracks the .env');
  expect(project.read('.env')).toBe('MINE=1\n');
});

test.each([
  [['--mcp', 'no-such-program-here'], /did not list its tools.*ENOENT/],
  [['--mcp', ' '], /needs the command/],
  [['--mcp', nodeCommand(serverFile('memory')), '--read', 'read_grap'], /no tool "read_grap".*read_graph/],
  [['--mcp', filesystem('.'), '--read', 'read_*'], /holds this folder.*approve its own requests/],
])('a mistake is named, and nothing is written (%#)', async (args, cause) => {
  expect(await project.run(['init', ...args])).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
  expect(readdirSync(project.cwd)).toEqual([]);
});

describeWith(program('python3', '--version', 'Python 3, for its pseudo-terminal'), 'init at a terminal', () => {
  test.each([
    ['y\r', ['read_graph', 'search_nodes', 'open_nodes']],
    ['\r', []],
  ])('the tools that claim to read are shown, and the answer is %j', (answer, reads) => {
    const init = [process.execPath, CLI, 'init', '--mcp', nodeCommand(serverFile('memory'))];
    const shown = execFileSync('python3', [join(ROOT, 'test/sdk/type-at-prompt.py'), answer, ...init], {
      cwd: project.cwd,
    });
    expect(String(shown)).toMatch(/cannot check that[^]*search_nodes +Search/);
    expect(readsIn(config())).toEqual(reads);
  });
});
