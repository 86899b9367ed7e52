import { auditRoutes } from './audit-routes';
import { mcpRoutes } from './mcp-routes';
import { evaluationRoutes } from './evaluation';
import { noticeRoutes } from './notices';
import { processRoutes } from './process-routes';
import { type Route, routes } from './routes';
import { rulebookRoutes } from './rulebook-routes';
import { consoleRoutes, sessionRoutes } from './session-routes';
import { submissionRoutes } from './submissions';

/** Every route of the gate, by operation name. */
export const allRoutes: Record<string, Route> = {
  ...routes,
  ...auditRoutes,
  ...evaluationRoutes,
  ...sessionRoutes,
  ...consoleRoutes,
  ...noticeRoutes,
  ...submissionRoutes,
  ...mcpRoutes,
  ...rulebookRoutes,
  ...processRoutes,
};
