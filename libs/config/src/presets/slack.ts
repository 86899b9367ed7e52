import { z } from 'zod';
import { SlackChannel } from '../fields';
import type { Preset } from './preset';

/** With these three escaped, text can neither mention anyone nor disguise a link. */
export const escapeSlackText = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

// Only an id names a channel in one way, as rules need, and only an id works for the lookup and the undo.
const channel = SlackChannel.describe('The channel’s id, not its name');
const Timestamp = z.string().regex(/^\d+\.\d+$/, 'must be a message’s ts');
const thread_ts = Timestamp.nullish().describe('The ts of the thread’s first message, for a reply');
const action_id = z.string().min(1).max(128).describe('The action that posted it');

const place = { channel: 'args.channel', thread_ts: 'has(args.thread_ts) ? args.thread_ts : null' };
const resource = "'slack:' + args.channel";

export const SLACK_TOOLS = {
  post_slack_message: {
    description: 'Post plain text to a Slack channel or thread. Mentions and formatting are shown as typed.',
    risk: 'external-side-effect',
    reversibility: 'compensatable',
    input: z.strictObject({ channel, text: z.string().min(1).max(3000), thread_ts }),
    resource,
    summary: "'Post to Slack channel ' + args.channel + ': ' + args.text",
    verify: { tool: 'find_slack_message', args: { ...place, action_id: 'action_id' }, when: 'result.found' },
    undo: {
      tool: 'delete_slack_message',
      args: { ...place, action_id: 'action_id', ts: 'has(result.ts) ? result.ts : null' },
    },
  },
  find_slack_message: {
    description: 'Find the Slack message that an action posted, among the latest 2,000.',
    risk: 'internal-read',
    input: z.strictObject({ channel, thread_ts, action_id }),
    resource,
    timeout: '30s',
  },
  delete_slack_message: {
    description: 'Delete the Slack message that an action posted. People may have read it already.',
    risk: 'external-side-effect',
    reversibility: 'irreversible',
    input: z.strictObject({ channel, thread_ts, action_id, ts: Timestamp.nullish() }),
    resource,
    summary: "'Delete the message of ' + args.action_id + ' from Slack channel ' + args.channel",
    timeout: '30s',
    verify: {
      tool: 'find_slack_message',
      args: { ...place, action_id: 'args.action_id' },
      when: '!result.found && result.searched_all',
    },
  },
} satisfies Record<string, Preset>;
