import type { NoticesConfig } from '@deedgate/config';
import type { Action, PostedMessage } from '@deedgate/contracts';
import type { WebClient } from '@slack/web-api';
import { z } from 'zod';
import { type Channel, codeOf, type Delivery, forRoles, SEND_TIMEOUT_MS, SendFailure } from './channel';
import { placeOf } from './notice-state';
import type { Occasion } from './occasion';
import { slackMessage } from './slack-message';
import { headlineOf, standingOf } from './wording';

export type SlackConfig = NonNullable<NoticesConfig['slack']>;

export async function slackClient({ token, url }: SlackConfig): Promise<WebClient> {
  const { LogLevel, WebClient } = await import('@slack/web-api');
  const once = { retryConfig: { retries: 0 }, rejectRateLimitedCalls: true, timeout: SEND_TIMEOUT_MS };
  return new WebClient(token, { ...once, slackApiUrl: url, logLevel: LogLevel.ERROR });
}

const SlackError = z.object({
  // Only a code is kept: this goes to the log, and other text could quote the token.
  data: z
    .object({ error: z.string().regex(/^[a-z_]{1,64}$/) })
    .optional()
    .catch(undefined),
  statusCode: z.number().optional(),
  retryAfter: z.number().optional(),
});

export function failureOf(error: unknown): SendFailure {
  const { data, statusCode, retryAfter } = SlackError.safeParse(error).data ?? {};
  return new SendFailure(
    data?.error ?? (statusCode ? `HTTP ${statusCode}` : codeOf(error)),
    retryAfter && retryAfter * 1000,
  );
}

/** A message keeps to the request that it first showed, so that nothing changes under a reviewer's finger. */
function noteFor(action: Action, message: PostedMessage, isLatest: boolean): string | undefined {
  if (!isLatest) return 'A newer message in this channel has taken the place of this one.';
  return message.digest === action.digest ? undefined : `The request has changed since. ${standingOf(action)}`;
}

export async function slackChannel(config: SlackConfig, publicUrl: string): Promise<Channel> {
  const { chat } = await slackClient(config);

  const channelsOf = (roles: string[]) => [
    ...new Set(roles.flatMap((role) => forRoles(config.channels, [role])[0] ?? config.channel ?? [])),
  ];

  const post = (action: Action, { reason, key }: Occasion, channel: string): Delivery => ({
    to: channel,
    version: key,
    async send() {
      const message = slackMessage(action, publicUrl, headlineOf(reason, action));
      const { ts } = await chat
        .postMessage({ channel, ...message, unfurl_links: false, unfurl_media: false })
        .catch((error: unknown) => Promise.reject(failureOf(error)));
      return ts ? { channel, ts, digest: action.digest ?? undefined, shows: standingOf(action) } : undefined;
    },
  });

  function update(action: Action, message: PostedMessage, isLatest: boolean): Delivery {
    const { channel, ts } = message;
    const note = noteFor(action, message, isLatest);
    return {
      to: placeOf(message),
      version: note ?? standingOf(action),
      async send() {
        await chat
          .update({ channel, ts, ...slackMessage(action, publicUrl, undefined, note) })
          .catch((error: unknown) => {
            const failure = failureOf(error);
            if (failure.message !== 'message_not_found') throw failure;
          });
      },
    };
  }

  return {
    name: 'slack',
    deliveries(action, occasion, posted) {
      const latest = new Map(posted.map((message) => [message.channel, message]));
      return [
        ...(occasion ? channelsOf(occasion.roles).map((channel) => post(action, occasion, channel)) : []),
        ...posted.map((message) => update(action, message, latest.get(message.channel) === message)),
      ];
    },
  };
}
