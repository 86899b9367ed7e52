import { z } from 'zod';
import type { Route } from './routes';

const open = { method: 'GET', service: 'every', who: ['anyone'] } as const;

export const processRoutes = {
  live: {
    ...open,
    path: '/health/live',
    summary: 'Answer 200 for as long as restarting the process would not help',
    reply: z.object({ status: z.literal('live') }),
  },
  metrics: {
    ...open,
    path: '/metrics',
    summary: 'Give counts and timings, for Prometheus',
    produces: 'text/plain',
    reply: z.string(),
  },
  ready: {
    ...open,
    path: '/health/ready',
    summary: 'Answer 200 once the process takes work, and else 503',
    reply: z.object({ status: z.literal('ready') }),
  },
  openApi: { ...open, path: '/openapi.json', summary: 'Describe the HTTP API', reply: z.object({}).loose() },
} as const satisfies Record<string, Route>;
