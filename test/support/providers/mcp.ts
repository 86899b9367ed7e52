import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { serve } from './harness';

export const MCP_SERVER = join(__dirname, 'mcp-server.mjs');
export const FILESYSTEM_SERVER = join(
  __dirname,
  '../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
);

/** The test server over Streamable HTTP. With `sessions`, it speaks the 2025 revision and can forget its clients. */
export async function startMcpHttp({ sessions = false } = {}) {
  const { createMcpHandler, WebStandardStreamableHTTPServerTransport } =
    await nativeImport('@modelcontextprotocol/server');
  const { testServer } = await nativeImport(MCP_SERVER);
  const effects = [];
  const handler = createMcpHandler(() => testServer({ effects }));
  const transports = new Map();

  async function withSession(request) {
    const id = request.headers.get('mcp-session-id');
    if (id) return transports.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (made) => transports.set(made, transport),
    });
    await testServer({ effects }).connect(transport);
    return transport.handleRequest(request);
  }

  const server = await serve(async ({ method, url, headers, body }, response) => {
    const request = new Request(`http://127.0.0.1${url}`, { method, headers, body: body || undefined });
    const reply = await (sessions ? withSession(request) : handler.fetch(request));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    await pipeline(reply.body ? Readable.fromWeb(reply.body) : [], response).catch(() => {});
  });
  async function close() {
    await Promise.all([server.close(), handler.close(), ...[...transports.values()].map((each) => each.close())]);
  }
  return { ...server, effects, forgetSessions: () => transports.clear(), close };
}
