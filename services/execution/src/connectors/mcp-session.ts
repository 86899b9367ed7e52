import type { JsonObject } from '@deedgate/contracts';
import {
  type CallToolResult,
  Client,
  type JSONRPCMessage,
  ProtocolError,
  StreamableHTTPClientTransport,
  type Tool,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { openPool } from './exchange';
import { fetchOnce, NotDelivered } from './mcp-fetch';
import type { ConfigOf } from './provider';

export type McpServer = Pick<ConfigOf<'mcp'>, 'command' | 'args' | 'env' | 'cwd' | 'url' | 'headers'>;

/** `npx` may have to download the server first. */
const START_MS = 120_000;
/** A server behind a URL can be replaced without a word to its clients. */
const LIST_LIFETIME_MS = 60_000;

/** The library ends a child that writes a longer message. */
const MESSAGE_MIB = 10;
const FLOODED = `The MCP server gave an answer of over ${MESSAGE_MIB} MiB, which is too large to read. Ask for less at a time.`;

/** The child's environment is its `env`, and what the library adds: HOME, LOGNAME, PATH, SHELL, TERM and USER. */
class ChildTransport extends StdioClientTransport {
  /** If a write fails, the last one cannot have got through. */
  lastArguments: unknown;

  override send(message: JSONRPCMessage): Promise<void> {
    this.lastArguments = 'params' in message ? message.params?.arguments : undefined;
    return super.send(message);
  }
}

/** One connection to an MCP server, or one life of its process. */
export class McpSession {
  /** It takes no more calls. */
  ended = false;
  /** The end of what the child wrote to stderr. */
  lastWords = '';
  readonly ready: Promise<void>;
  private client?: Client;
  private listing?: { tools: Promise<Map<string, Tool>>; expires: number };
  private inFlight = 0;
  private unwritten: unknown;
  private flooded = false;
  private stop = () => Promise.resolve();
  private closing?: Promise<void>;

  constructor(
    private readonly server: McpServer,
    private readonly onExit?: (session: McpSession) => void,
  ) {
    // A probe for the newest revision stalls or ends some older children, so they get the old handshake first.
    this.ready = this.connect(server.url ? 'auto' : 'legacy')
      .catch((error: unknown) => {
        if (error instanceof ProtocolError && !server.url && !this.ended) return this.connect('auto');
        throw error;
      })
      .catch((error: unknown) => {
        void this.close();
        throw error;
      });
  }

  get hasSessionId(): boolean {
    return this.client?.transport?.sessionId !== undefined;
  }

  private async connect(mode: 'auto' | 'legacy'): Promise<void> {
    const client = new Client(
      { name: 'deedgate', version: '1' },
      {
        versionNegotiation: { mode },
        // Fulfilling a request for input would send the call again.
        inputRequired: { autoFulfill: false },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => (this.listing = undefined) } },
      },
    );
    const transport = this.transport();
    this.client = client;
    client.onerror = (error) => {
      this.flooded ||= error.message.startsWith('ReadBuffer exceeded');
      if (!(transport instanceof ChildTransport && 'code' in error && error.code === 'EPIPE')) return;
      this.unwritten = transport.lastArguments;
      void this.close();
    };
    await client.connect(transport, { timeout: START_MS });
    client.onclose = () => {
      if (!this.ended) this.onExit?.(this);
      this.ended = true;
    };
  }

  private transport() {
    const { url, headers, command = '', args, env, cwd } = this.server;
    if (url) {
      const pool = openPool(url);
      const transport = new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers },
        fetch: fetchOnce(pool),
      });
      this.stop = () => transport.close().finally(() => pool.destroy());
      return transport;
    }
    const transport = new ChildTransport({ command, args, env, cwd, stderr: 'pipe', maxBufferSize: MESSAGE_MIB << 20 });
    this.stop = () => transport.close();
    transport.stderr?.on('data', (chunk) => (this.lastWords = `${this.lastWords}${chunk}`.slice(-8000)));
    return transport;
  }

  /** The same map until the server's tools may have changed. */
  tools(): Promise<Map<string, Tool>> {
    if (this.listing && Date.now() < this.listing.expires) return this.listing.tools;
    const tools = this.ready.then(async () => {
      const listed = await this.client?.listTools(undefined, { cacheMode: 'bypass', timeout: START_MS });
      return new Map(listed?.tools.map((tool) => [tool.name, tool]));
    });
    tools.catch(() => this.retire());
    this.listing = { tools, expires: this.server.url ? Date.now() + LIST_LIFETIME_MS : Infinity };
    return tools;
  }

  async call({ name, inputSchema }: Tool, payload: JsonObject, timeout: number): Promise<CallToolResult> {
    if (this.ended || !this.client) throw new NotDelivered('The connection to the MCP server has closed.');
    const args = { ...payload };
    this.inFlight++;
    try {
      // Given a definition, the library never resends; given no output schema, it throws no result away.
      return await this.client.callTool({ name, arguments: args }, { timeout, toolDefinition: { name, inputSchema } });
    } catch (error) {
      if (this.unwritten === args) throw new NotDelivered('The MCP server no longer reads its input.');
      throw this.flooded ? new Error(FLOODED) : error;
    } finally {
      if (--this.inFlight === 0 && this.ended) void this.close();
    }
  }

  /** Closes once the calls in flight are over. */
  retire(): void {
    this.ended = true;
    if (this.inFlight === 0) void this.close();
  }

  close(): Promise<void> {
    this.ended = true;
    return (this.closing ??= this.stop().catch(() => {}));
  }
}
