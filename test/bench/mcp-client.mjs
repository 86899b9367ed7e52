import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { join } from 'node:path';
import { CLI } from './peers/targets/deedgate/target.mjs';

export const FILESYSTEM_SERVER = join(
  import.meta.dirname,
  '../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
);

export const stdio = (args, env) =>
  new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' });

/** The two ways into a gate. */
export const WAYS_IN = {
  HTTP: (url, token, user) =>
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${token}`, ...(user && { 'deedgate-user': user }) } },
    }),
  bridge: (url, token, user = '') =>
    stdio([CLI, 'mcp'], { DEEDGATE_URL: url, DEEDGATE_TOKEN: token, DEEDGATE_USER: user }),
};

/** The official client, once it has listed the tools. */
export async function connect(transport, revision = '2025-11-25') {
  const versionNegotiation = { mode: revision === '2025-11-25' ? 'legacy' : 'auto' };
  const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation });
  await client.connect(transport);
  await client.listTools();
  return client;
}
