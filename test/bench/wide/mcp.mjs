import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { alone, CALLERS, underLoad } from '../gate.mjs';
import { connect, FILESYSTEM_SERVER, WAYS_IN } from '../mcp-client.mjs';
import { TOKENS } from '../peers/targets/deedgate/rulebook.mjs';

const client = async ({ url, own }, way = 'HTTP') => own(await connect(WAYS_IN[way](url, TOKENS.agent, randomUUID())));

async function call(from, name, args, options) {
  const { content, _meta } = await from.callTool({ name, arguments: args }, options);
  assert.equal(_meta.deedgate.status, 'succeeded', _meta.deedgate.message);
  return content;
}

const effect = (gate, from, bytes, options) =>
  call(from, 'payments.refund', gate.request('auto', bytes).payload, options);

/** Each caller has a session, and so a run, of its own. */
const effects = (bytes, options) => async (gate) => {
  const clients = await Promise.all(Array.from({ length: CALLERS }, () => client(gate)));
  let turn = 0;
  return underLoad(gate, () => effect(gate, clients[turn++ % CALLERS], bytes, options));
};

const bridged = (bytes) => async (gate) => {
  const from = await client(gate, 'bridge');
  return alone(() => effect(gate, from, bytes));
};

const afterReads = (count) => async (gate) => {
  const from = await client(gate);
  for (let n = 0; n < count; n++) await call(from, 'look', { n });
  return alone(() => effect(gate, from), 50);
};

const image = (bytes) => async (gate) => {
  const [from, path] = [await client(gate), join(gate.dir, 'picture.png')];
  writeFileSync(path, randomBytes(bytes));
  return alone(async () => assert.equal((await call(from, 'read_media_file', { path }))[0].type, 'image'));
};

async function listing(gate) {
  const from = await client(gate);
  return alone(() => from.listTools(undefined, { cacheMode: 'bypass' }));
}

export const mcp = {
  rules: 1000,
  change(config, dir) {
    config.connectors.files = { type: 'mcp', command: process.execPath, args: [FILESYSTEM_SERVER, dir] };
    config.tools.read_media_file = { connector: 'files', risk: 'internal-read' };
    config.tools.look = { connector: 'sink', risk: 'internal-read' };
    config.policy.grants.push({ id: 'reads', agents: ['*'], tools: ['look', 'read_media_file'] });
    config.runs = { max_steps: 2000, max_repeats: 2000 };
  },
  cases: {
    'MCP: payload of 2 KB': effects(2000),
    'MCP: payload of 2 KB, with progress': effects(2000, { onprogress() {} }),
    'MCP: payload of 20 KB': effects(20_000),
    'MCP: payload of 2 KB, by the bridge': bridged(2000),
    'MCP: payload of 20 KB, by the bridge': bridged(20_000),
    'MCP: an effect after 20 reads': afterReads(20),
    'MCP: an effect after 200 reads': afterReads(200),
    'MCP: an image of 50 KB': image(50_000),
    'MCP: an image of 500 KB': image(500_000),
    'MCP: a list of 100 tools': listing,
  },
};
