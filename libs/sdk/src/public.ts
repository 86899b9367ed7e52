// What `deedgate/sdk` exports: the clients, and as much of the contracts as their callers need.
export {
  type Action,
  auditRoutes,
  awaitsPerson,
  isOpen,
  type Json,
  type JsonObject,
  type ProblemDetails,
  routes,
  type Run,
  type RunTrace,
  type Status,
  type ToolListing,
  visibleText,
} from '@deedgate/contracts';
export * from './index';
