import { escapeSlackText } from '@deedgate/config';
import { type Action, type Decision, fields, visibleText } from '@deedgate/contracts';
import type { KnownBlock } from '@slack/web-api';
import { linkTo, requestFields, standingOf, subjectOf } from './wording';

/** The most that Slack takes in one section. */
const SECTION_CHARACTERS = 3000;

const plain = (text: string) => ({ type: 'plain_text', text, emoji: false }) as const;
/** Without `expand`, Slack may fold the end of a section away. */
const section = (text: string) => ({ type: 'section', text: plain(text), expand: true }) as const;

function buttonsFor({ id, digest, reversibility, risk }: Action): KnownBlock {
  const button = (decision: Decision['decision'], label: string) =>
    ({ type: 'button', action_id: decision, text: plain(label), value: `${id} ${digest}` }) as const;
  const warning =
    reversibility === 'irreversible'
      ? 'It cannot be undone, so after approval it must also be released in the console.'
      : risk === 'privileged' && 'This tool is privileged.';
  const confirm = warning
    ? { title: plain('Approve this?'), text: plain(warning), confirm: plain('Approve'), deny: plain('Cancel') }
    : undefined;
  return {
    type: 'actions',
    elements: [
      { ...button('approved', 'Approve'), style: 'primary', confirm },
      { ...button('rejected', 'Reject'), style: 'danger' },
    ],
  };
}

/** All of the request or none of it, since the part that is cut may be the part that matters. */
function requestBlocks(action: Action): KnownBlock[] {
  const text = requestFields(action)
    .flatMap(([label, value]) => (value ? fields([[`${label}:`, value]]) : []))
    .join('\n');
  const standing = section(visibleText(standingOf(action)));
  if (action.erased) return [standing];
  if (text.length > SECTION_CHARACTERS)
    return [section('This request is too long to show whole here. Read it in the console.'), standing];
  const takesVotes = action.status === 'awaiting_review' && action.task === undefined;
  return [section(text), { type: 'divider' }, standing, ...(takesVotes ? [buttonsFor(action)] : [])];
}

/** With a `note`, that stands in the place of the request. */
export function slackMessage(action: Action, publicUrl: string, headline = subjectOf(action), note?: string) {
  const link = `<${escapeSlackText(linkTo(publicUrl, action))}|Open in the console>`;
  const blocks: KnownBlock[] = [
    { type: 'section', text: { type: 'mrkdwn', text: `*${escapeSlackText(headline)}*\n${link}`, verbatim: true } },
    ...(note ? [section(visibleText(note))] : requestBlocks(action)),
  ];
  return { text: escapeSlackText(headline), blocks };
}
