import { z } from 'zod';
import { fact, NOTHING } from './envelope';
import type { Route } from './routes';
import { Timestamp } from './vocabulary';

/** A message that can be changed later, and the digest of the request that it showed. */
export const PostedMessage = z.object({ channel: z.string(), ts: z.string(), digest: z.string().optional() });
export type PostedMessage = z.infer<typeof PostedMessage>;

/** `to` names a place, and `version` what is to be shown there. Neither holds anything personal. */
const Delivery = z.object({ action: z.string(), to: z.string(), version: z.string() });

export const NoticeFact = z.discriminatedUnion('type', [
  fact('notice.claimed', Delivery.extend({ until: Timestamp }), NOTHING),
  fact('notice.sent', Delivery.extend({ message: PostedMessage.extend({ shows: z.string() }).optional() }), NOTHING),
  /** Without `retry_at`, the gate has given up. */
  fact('notice.failed', Delivery.extend({ error: z.string(), retry_at: Timestamp.optional() }), NOTHING),
]);
export type NoticeFact = z.infer<typeof NoticeFact>;

export const noticeRoutes = {
  slackInteraction: {
    method: 'POST',
    path: '/slack/interactions',
    service: 'review',
    who: ['anyone'],
    summary: 'Take a click on a Slack button. The form must be signed by Slack',
    reply: z.object({}),
  },
} as const satisfies Record<string, Route>;
