import { NoticeFact, type PostedMessage } from '@deedgate/contracts';
import { StreamKind } from '@deedgate/ledger';

/** How the last version for one place has fared. */
interface Place {
  version: string;
  failures: number;
  /** When it may be tried again. Absent once it is sent, or given up. */
  nextAt?: number;
  /** Whether some process is sending it, until `nextAt`. */
  claimed?: boolean;
}

/** What one channel has said about one action. */
export interface NoticeState {
  places: Record<string, Place>;
  posted: PostedMessage[];
}

export const NO_NOTICES: NoticeState = { places: {}, posted: [] };

export const noticeStream = (channel: string, actionId: string) => `notice-${channel}-${actionId.slice('act_'.length)}`;

function evolve({ places, posted }: NoticeState = NO_NOTICES, { type, data }: NoticeFact): NoticeState {
  const { to, version } = data;
  const failures = places[to]?.version === version ? places[to].failures : 0;
  const set = (change: Partial<Place>) => ({ ...places, [to]: { version, failures, ...change } });
  switch (type) {
    case 'notice.claimed':
      return { posted, places: set({ claimed: true, nextAt: Date.parse(data.until) }) };
    case 'notice.failed':
      return {
        posted,
        places: set({ failures: failures + 1, nextAt: data.retry_at ? Date.parse(data.retry_at) : undefined }),
      };
    case 'notice.sent': {
      const { message } = data;
      if (!message) return { posted, places: set({}) };
      const shown = { [placeOf(message)]: { version: message.shows, failures: 0 } };
      return { posted: [...posted, message], places: { ...set({}), ...shown } };
    }
  }
}

export const placeOf = ({ channel, ts }: PostedMessage) => `${channel}/${ts}`;

export const NOTICES = new StreamKind<NoticeState, NoticeFact>({ facts: NoticeFact, evolve });

/** When this version may be sent to this place: Infinity if it need not be. */
export function dueAt({ places }: NoticeState, { to, version }: { to: string; version: string }): number {
  const place = places[to];
  return place?.version === version || place?.claimed ? (place.nextAt ?? Infinity) : 0;
}

const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 3_600_000;
/** About a day's worth. */
const MOST_FAILURES = 35;

export const retryAfterMs = (earlierFailures: number) =>
  earlierFailures + 1 < MOST_FAILURES ? Math.min(FIRST_RETRY_MS * 2 ** earlierFailures, LONGEST_RETRY_MS) : undefined;
