import type { Plan } from './init-config';

const FILE = 'notes-server.mjs';

// It lies in the user's folder, where no package may be installed, so it imports only Node's own modules.
const SERVER = `// A small MCP server to try the gate on. It keeps notes in notes.txt. Replace it with tools of your own.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const tools = {
  read_notes: () => (existsSync('notes.txt') ? readFileSync('notes.txt', 'utf8') : ''),
  add_note({ text }) {
    appendFileSync('notes.txt', text + '\\n');
    return 'Added to notes.txt.';
  },
};
const methods = {
  initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1' } }),
  'tools/list': () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call': ({ name, arguments: args }) => ({ content: [{ type: 'text', text: tools[name](args) }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: 'No such method' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
`;

const input = { type: 'object', required: ['text'], properties: { text: { type: 'string' } } };

export const STARTER: Plan = {
  server: { command: 'node', args: [FILE] },
  tools: [
    { name: 'read_notes', description: 'Read all notes.', input: { type: 'object' }, reads: true },
    { name: 'add_note', description: 'Add a line to the notes.', input, reads: false },
  ],
  secrets: {},
  files: { [FILE]: SERVER },
};

export const STARTER_REQUEST = { action_type: 'add_note', payload: { text: 'Hello' }, evidence_refs: ['first-try'] };
