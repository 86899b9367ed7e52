import { didYouMean } from '@deedgate/rules';
import { z } from 'zod';
import { SlackApp, SmtpRelay, WebhookTarget } from './connectors';
import type { Checking } from './draft';
import { SlackChannel } from './fields';

const Role = z.string().min(1).max(128);

export const NoticesConfig = z
  .strictObject({
    slack: SlackApp.extend({
      signing_secret: z.string().trim().min(1),
      /** For the roles that have no channel of their own. */
      channel: SlackChannel.optional(),
      channels: z.record(Role, SlackChannel).default({}),
    })
      .refine(({ channel, channels }) => channel ?? Object.keys(channels).length > 0, 'needs "channel" or "channels"')
      .optional(),
    email: SmtpRelay.safeExtend({
      /** Addresses for each role, besides those of the people who hold it. */
      to: z.record(Role, z.array(z.email({ pattern: z.regexes.html5Email }))).default({}),
    }).optional(),
    webhook: WebhookTarget.optional(),
  })
  .prefault({});
export type NoticesConfig = z.infer<typeof NoticesConfig>;

/** A mistyped role would send its notices to the wrong place, or nowhere. */
export function checkNoticeRoles({ slack, email }: NoticesConfig, { directory, problems, rolesAreKnown }: Checking) {
  const named = [
    ...Object.keys(slack?.channels ?? {}).map((role) => ({ role, path: ['slack', 'channels'] })),
    ...Object.keys(email?.to ?? {}).map((role) => ({ role, path: ['email', 'to'] })),
  ];
  for (const { role, path } of named) {
    if (!rolesAreKnown || directory.roles.has(role)) continue;
    const message = `notices.${path.join('.')} names the role "${role}", which nobody holds.`;
    problems.add(['notices', ...path, role], message + didYouMean(role, directory.roles.keys()), 'key');
  }
}
