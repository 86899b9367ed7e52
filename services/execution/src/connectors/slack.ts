import { escapeSlackText, SLACK_TOOLS } from '@deedgate/config';
import { isJsonObject } from '@deedgate/contracts';
import { LogLevel, WebClient } from '@slack/web-api';
import type { z } from 'zod';
import type { Call } from './connector';
import { type Library, openLibrary } from './library';
import { done, operation, Refusal } from './operations';
import type { ConfigOf, Provider } from './provider';

type Post = z.infer<typeof SLACK_TOOLS.post_slack_message.input>;
type Search = z.infer<typeof SLACK_TOOLS.find_slack_message.input>;

/** Slack drops metadata whose type holds a dot. */
const EVENT_TYPE = 'deedgate_action';
const PAGES = 10;

/** Codes that Slack gives before it acts. Any other, such as `internal_error`, may follow a partial success. */
const DEFINITE =
  /^(invalid_\w+|restricted_action\w*|(channel|thread|team|message)_not_found|not_in_channel|is_archived|msg_too_long|msg_blocks_too_long|no_text|not_authed|account_inactive|token_(revoked|expired)|missing_scope|no_permission|not_allowed_token_type|(ekm_)?access_denied|cant_delete_message|cannot_reply_to_message|metadata_\w+)$/;

const postOf = ({ channel, text, thread_ts }: Post, call: Call) => ({
  channel,
  ...(thread_ts && { thread_ts }),
  blocks: [{ type: 'section', text: { type: 'plain_text', text, emoji: false } }],
  // Notifications show this in place of the blocks.
  text: escapeSlackText(text),
  mrkdwn: false,
  link_names: false,
  unfurl_links: false,
  unfurl_media: false,
  metadata: { event_type: EVENT_TYPE, event_payload: { action_id: call.requestId } },
});

async function find(slack: WebClient, { channel, thread_ts, action_id }: Search) {
  let cursor: string | undefined;
  for (let page = 0; page < PAGES; page++) {
    const query = { channel, cursor, limit: 200, include_all_metadata: true };
    const { messages = [], response_metadata } = await (thread_ts
      ? slack.conversations.replies({ ...query, ts: thread_ts })
      : slack.conversations.history(query));
    for (const { ts, metadata } of messages) {
      const payload = metadata?.event_type === EVENT_TYPE ? metadata.event_payload : undefined;
      if (ts && isJsonObject(payload) && payload.action_id === action_id) return { ts, searched_all: true };
    }
    cursor = response_metadata?.next_cursor;
    if (!cursor) break;
  }
  return { ts: null, searched_all: !cursor };
}

const operations: Library<WebClient>['operations'] = {
  post_slack_message: operation(
    SLACK_TOOLS.post_slack_message,
    (args, call) => ({ method: 'chat.postMessage', body: postOf(args, call) }),
    async (slack, args, call) => {
      const { channel = args.channel, ts = null } = await slack.chat.postMessage(postOf(args, call));
      return done({ channel, ts });
    },
  ),
  find_slack_message: operation(
    SLACK_TOOLS.find_slack_message,
    ({ channel, thread_ts }) => ({ method: `conversations.${thread_ts ? 'replies' : 'history'}`, body: { channel } }),
    async (slack, args) => {
      const search = await find(slack, args);
      return done({ found: search.ts !== null, channel: args.channel, ...search });
    },
  ),
  delete_slack_message: operation(
    SLACK_TOOLS.delete_slack_message,
    ({ channel, ts, action_id }) => ({ method: 'chat.delete', body: { channel, ts: ts ?? `(that of ${action_id})` } }),
    async (slack, args) => {
      const ts = args.ts ?? (await find(slack, args)).ts;
      if (!ts) throw new Refusal(`No message of ${args.action_id} was found in ${args.channel}.`);
      await slack.chat.delete({ channel: args.channel, ts });
      return done({ channel: args.channel, ts });
    },
  ),
};

export const openSlack = (config: ConfigOf<'slack'>): Provider =>
  openLibrary(config, {
    operations,
    client: (fetch) =>
      new WebClient(config.token, {
        fetch,
        slackApiUrl: config.url,
        retryConfig: { retries: 0 },
        logLevel: LogLevel.ERROR,
      }),
    changes: (path) => path.includes('/chat.'),
    judge({ status }, body) {
      const code = status === 200 && isJsonObject(body) ? body.error : undefined;
      if (typeof code !== 'string') return undefined;
      const error = `Slack: ${code}`;
      if (/^rate_?limited$/.test(code)) return { kind: 'not_sent', error };
      return { kind: DEFINITE.test(code) ? 'refused' : 'ambiguous', error, result: { error: code } };
    },
  }).provider;
