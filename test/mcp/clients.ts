import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { tokenOf } from '../support/desk-config';
import { CLI } from '../support/process';

const INFO = { name: 'test', version: '1' };
const V2 = { http: StreamableHTTPClientTransport, bridge: StdioClientTransport };

const KINDS = {
  v1: { ...{ http: HttpV1, bridge: StdioV1 }, client: () => new ClientV1(INFO) },
  2025: { ...V2, client: (options) => new Client(INFO, options) },
  2026: { ...V2, client: (options) => new Client(INFO, { versionNegotiation: { mode: 'auto' }, ...options }) },
};

/** Every official client, in each revision that it speaks, by each way in. */
export const WAYS = Object.keys(KINDS).flatMap((kind) => ['http', 'bridge'].map((via) => ({ kind, via })));

/** Gives a function that connects an official client to a gate. Each is closed after its test. */
export function useClients() {
  const open = [];
  afterEach(() => Promise.all(open.splice(0).map((client) => client.close())));

  return async function connect(url, { kind = '2025', via = 'http', as = 'agent', user = 'ann', run, options } = {}) {
    const headers = {
      authorization: `Bearer ${tokenOf(as)}`,
      ...(user && { 'Deedgate-User': user }),
      ...(run && { 'Deedgate-Run': run }),
    };
    const env = { DEEDGATE_URL: url, DEEDGATE_TOKEN: tokenOf(as), DEEDGATE_USER: user, DEEDGATE_RUN: run ?? '' };
    const transport =
      via === 'http'
        ? new KINDS[kind].http(new URL(`${url}/mcp`), { requestInit: { headers } })
        : new KINDS[kind].bridge({ command: process.execPath, args: [CLI, 'mcp'], env, stderr: 'ignore' });
    const client = KINDS[kind].client(options);
    open.push(client);
    await client.connect(transport);
    if (kind !== 'v1') expect(client.getNegotiatedProtocolVersion()).toMatch(new RegExp(`^${kind}`));
    return Object.assign(client, { call: (name, args) => client.callTool({ name, arguments: args }) });
  };
}

export const textOf = ({ content }) => content.map(({ text = '' }) => text).join('\n');
export const gateOf = (result) => result._meta.deedgate;

/** The action behind a result, as an auditor sees it. */
export const actionOf = (gate, result) => gate.look({ id: gateOf(result).action_id });

/** Posts a body as it is written, which no client library would. */
export async function postRaw(url, body, headers = {}) {
  const response = await fetch(`${url}/mcp`, {
    method: 'POST',
    headers: { authorization: `Bearer ${tokenOf('agent')}`, 'content-type': 'application/json', ...headers },
    body,
  });
  return { http: response.status, ...JSON.parse((await response.text()) || '{}') };
}

export const callText = (name, args, id = 1) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;
