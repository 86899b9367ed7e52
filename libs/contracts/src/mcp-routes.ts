import { z } from 'zod';
import type { Route } from './routes';

const mcp = { path: '/mcp', service: 'intake', who: ['agent'], reply: z.object({}).loose() } as const;

export const mcpRoutes = {
  mcp: { ...mcp, method: 'POST', summary: 'Take one MCP message, as Streamable HTTP prescribes' },
  mcpStream: { ...mcp, method: 'GET', summary: 'Answer 405, which tells an MCP client that there is no event stream' },
  mcpEnd: { ...mcp, method: 'DELETE', summary: 'Answer 405, which tells an MCP client that a session needs no ending' },
} as const satisfies Record<string, Route>;
