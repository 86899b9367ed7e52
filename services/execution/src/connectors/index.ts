import type { ConnectorConfig } from '@deedgate/config';
import type { Tool } from '@modelcontextprotocol/client';
import type { Logger } from 'pino';
import type { Connector } from './connector';
import { guarded } from './guard';
import type { McpServer } from './mcp-session';
import type { Provider } from './provider';

export type { Call, Connector, Outcome } from './connector';
export { isTruncated } from './bounds';
export type { McpServer };

// A provider's library is loaded only where it is configured.
async function openProvider(config: ConnectorConfig, log: Logger): Promise<Provider> {
  switch (config.type) {
    case 'webhook':
      return (await import('./webhook')).openWebhook(config);
    case 'http':
      return (await import('./http')).openHttp(config);
    case 'mcp':
      return (await import('./mcp')).openMcp(config, log);
    case 'smtp':
      return (await import('./smtp')).openSmtp(config);
    case 'slack':
      return (await import('./slack')).openSlack(config);
    case 'github':
      return (await import('./github')).openGithub(config);
    case 'stripe':
      return (await import('./stripe')).openStripe(config);
  }
}

/** Succeeds whether or not the provider can be reached now. */
export async function openConnector(config: ConnectorConfig, log: Logger): Promise<Connector> {
  return guarded(await openProvider(config, log));
}

/** Starts or reaches an MCP server, reads its tools, and lets it go. Throws an Error that says what went wrong. */
export async function listMcpTools(server: McpServer): Promise<Tool[]> {
  return (await import('./mcp')).listTools(server);
}

/** The values in a server's entry that count as secrets. */
export async function mcpSecrets(server: McpServer): Promise<string[]> {
  return (await import('./mcp')).secretsOf(server);
}
