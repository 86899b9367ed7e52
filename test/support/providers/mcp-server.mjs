// A small MCP server for tests. Run as a program, it serves stdio; the file named by TOOLS_FILE may then add tools.
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { closeSync, readFileSync } from 'node:fs';

const text = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});

export function testServer({ effects = [], moreTools = () => [] } = {}) {
  const server = new Server({ name: 'test', version: '1' }, { capabilities: { tools: { listChanged: true } } });
  let lists = 0;
  const tools = {
    record: (args) => text({ count: effects.push(args) }),
    reply: (answer) => answer,
    image: ({ bytes }) => ({
      content: [{ type: 'image', mimeType: 'image/png', data: Buffer.alloc(bytes).toString('base64') }],
    }),
    long_id: () => ({ ...text('{"id": 9007199254740993}'), structuredContent: JSON.parse('{"id":9007199254740993}') }),
    about: () => text({ pid: process.pid, cwd: process.cwd(), env: process.env, lists, effects: effects.length }),
    announce: async () => (await server.sendToolListChanged(), text('announced')),
    // The library would refuse to send some of what other servers do.
    unchecked: (result, { mcpReq: { id } }) =>
      new Promise(() => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`)),
    throw: () => Promise.reject(new Error('It went wrong')),
    hang: () => new Promise(() => {}),
    crash() {
      process.stderr.write(`Crashed with ${process.env.API_TOKEN}\n`);
      process.exit(1);
    },
    stop_reading() {
      process.stdin.pause();
      closeSync(0);
      setTimeout(() => {}, 60_000);
      return text('stopped');
    },
  };
  server.setRequestHandler('tools/list', () => {
    lists++;
    return {
      tools: [...Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })), ...moreTools()],
    };
  });
  server.setRequestHandler('tools/call', ({ params }, context) =>
    (tools[params.name] ?? tools.record)(params.arguments, context),
  );
  return server;
}

if (process.argv[1] === import.meta.filename) {
  const { TOOLS_FILE, LEGACY = 'serve' } = process.env;
  const moreTools = () => (TOOLS_FILE ? JSON.parse(readFileSync(TOOLS_FILE, 'utf8')) : []);
  serveStdio(() => testServer({ moreTools }), { legacy: LEGACY });
}
