import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { useGate } from '../support/gate';
import { actionOf, gateOf, textOf, useClients, WAYS } from './clients';
import { serverFile } from './project';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deedgate-files-')));
const memoryFile = join(folder, 'memory.jsonl');
const review = { role: 'support-lead' };
const timeout = '50s';

const gate = useGate((config) => {
  const server = (name, more) => ({
    type: 'mcp',
    command: process.execPath,
    args: [serverFile(name), folder],
    ...more,
  });
  config.connectors = {
    files: server('filesystem'),
    memory: server('memory', { env: { MEMORY_FILE_PATH: memoryFile } }),
  };
  const files = { connector: 'files', timeout };
  const memory = { connector: 'memory', timeout };
  config.tools = {
    read_text_file: { ...files, risk: 'internal-read' },
    read_media_file: { ...files, risk: 'internal-read' },
    write_file: {
      ...files,
      risk: 'internal-write',
      reversibility: 'reversible',
      repeatable: true,
      resource: "'file:' + args.path",
      observe: {
        tool: 'read_text_file',
        args: { path: 'args.path' },
        missing_when: "is_error && result.text.contains('ENOENT')",
      },
      undo: { tool: 'write_file', args: { path: 'args.path', content: "before == null ? '' : before.content" } },
      review,
    },
    search_nodes: { ...memory, risk: 'internal-read' },
    create_entities: {
      ...memory,
      risk: 'internal-write',
      reversibility: 'compensatable',
      undo: { tool: 'delete_entities', args: { entityNames: 'result.entities.map(entity, entity.name)' } },
      review,
    },
    delete_entities: { ...memory, risk: 'internal-write', reversibility: 'irreversible', review },
  };
  config.policy = {
    grants: [{ id: 'work', agents: ['agent'], tools: ['read_*', 'write_file', 'search_nodes', 'create_entities'] }],
    reviews: [{ id: 'writes', tools: ['write_file'], ...review }],
  };
});
const connect = useClients();
afterAll(() => rmSync(folder, { recursive: true }));

const undo = (action) => gate.post('lead', `/v1/actions/${action.id}/undo?wait=50`);
const status = (client, action) => client.call('deedgate_status', { action_id: action.id });

test.each(WAYS)(
  'the $kind client, by $via, reads at once, and changes files and memory only once approved',
  async (way) => {
    const client = await connect(gate.url, way);
    const name = `${way.kind}-${way.via}`;
    const [old, fresh] = [join(folder, `${name}-old.txt`), join(folder, `${name}-new.txt`)];
    writeFileSync(old, 'Before\r\n');
    const remembered = async () => (await client.call('search_nodes', { query: name })).structuredContent.entities;

    const { tools } = await client.listTools();
    expect(tools.map((tool) => tool.name)).toEqual([
      ...['read_text_file', 'read_media_file', 'write_file', 'search_nodes', 'create_entities'],
      ...['deedgate_status', 'deedgate_cancel'],
    ]);
    const read = await client.call('read_text_file', { path: old });
    expect(read.content).toEqual([{ type: 'text', text: 'Before\r\n' }]);
    expect(read.structuredContent).toEqual({ content: 'Before\r\n' });

    const entities = [{ name, entityType: 'person', observations: ['Prefers tea'] }];
    const waiting = await Promise.all([
      client.call('write_file', { path: fresh, content: 'New' }),
      client.call('write_file', { path: old, content: 'After' }),
      client.call('create_entities', { entities }),
    ]);
    for (const result of waiting) {
      expect(result).toMatchObject({ isError: false, _meta: { deedgate: { status: 'awaiting_review' } } });
      expect(textOf(result)).toContain(`"action_id":"${gateOf(result).action_id}","status":"awaiting_review"`);
    }
    expect([existsSync(fresh), readFileSync(old, 'utf8'), await remembered()]).toEqual([false, 'Before\r\n', []]);

    const [creation, change, memory] = await Promise.all(waiting.map((result) => actionOf(gate, result)));
    expect(change.evidence_refs).toEqual([gateOf(read).action_id]);
    for (const action of [memory, change, creation]) await gate.approve(action);
    expect([readFileSync(fresh, 'utf8'), readFileSync(old, 'utf8'), await remembered()]).toEqual([
      'New',
      'After',
      entities,
    ]);
    expect(textOf(await status(client, creation))).toContain(`Successfully wrote to ${fresh}`);
    expect((await status(client, memory)).structuredContent).toEqual({ entities });

    for (const action of [change, memory]) expect((await undo(action)).status).toBe('succeeded');
    expect([readFileSync(old, 'utf8'), await remembered()]).toEqual(['Before\r\n', []]);
  },
);

test("an image, and a read's own error, come through as the server gave them", async () => {
  const client = await connect(gate.url);
  const picture = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff]);
  writeFileSync(join(folder, 'dot.png'), picture);
  const { content } = await client.call('read_media_file', { path: join(folder, 'dot.png') });
  expect(content).toEqual([{ type: 'image', mimeType: 'image/png', data: picture.toString('base64') }]);

  const missing = await client.call('read_text_file', { path: join(folder, 'missing.txt') });
  expect(missing).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/^ENOENT/) }] });
});

async function read(tool, name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return (await connect(gate.url)).call(tool, { path: join(folder, name) });
}

test.each(['large.png', 'large.wav', 'large.bin'])(
  '%s of 535 KiB, which the server sends twice, arrives whole',
  async (name) => {
    const bytes = randomBytes(535 * 1024);
    const { content, structuredContent } = await read('read_media_file', name, bytes);
    expect(content.map(({ data, resource }) => data ?? resource.blob)).toEqual([bytes.toString('base64')]);
    expect(structuredContent).toEqual({ content });
  },
);

test.each([
  [545, /^This result is incomplete: .* 720 KiB at most. Left out: image\/png of 545 KiB.$/],
  [4096, /^This failed.*\n.*an answer of over 10 MiB, which is too large to read.*$/],
])('in place of an image of %i KiB comes a statement, and the next call works', async (kib, statement) => {
  const { content, structuredContent } = await read('read_media_file', 'huge.png', randomBytes(kib * 1024));
  expect([content, structuredContent]).toEqual([[{ type: 'text', text: expect.stringMatching(statement) }], undefined]);
  expect(textOf(await read('read_text_file', 'small.txt', 'Hi'))).toBe('Hi');
});

test('a text of 690 kB is read whole, and a longer one is said to be cut short', async () => {
  const text = 'A line of a long file.\n'.repeat(30_000);
  const whole = await read('read_text_file', 'long.txt', text);
  expect([whole.content, whole.structuredContent]).toEqual([[{ type: 'text', text }], { content: text }]);

  const { content, structuredContent } = await read('read_text_file', 'long.txt', text + text);
  expect([content[0].text, structuredContent]).toEqual([
    expect.stringMatching(/^This result is incomplete/),
    undefined,
  ]);
  expect(content[1].text.startsWith(text)).toBe(true);
});

test('a file too large to keep beside its watched state is not overwritten', async () => {
  const path = join(folder, 'observed.txt');
  writeFileSync(path, 'x'.repeat(400_000));
  const result = await (await connect(gate.url)).call('write_file', { path, content: 'New' });
  expect(gateOf(result).denial.code).toBe('observe_failed');
});
