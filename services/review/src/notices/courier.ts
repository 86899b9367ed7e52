import { isUnresolved, type NoticeFact, timestamp } from '@deedgate/contracts';
import { fullViewOf } from '@deedgate/domain';
import type { Runtime } from '@deedgate/runtime';
import { type Channel, codeOf, type Delivery, SendFailure } from './channel';
import { dueAt, NO_NOTICES, NOTICES, type NoticeState, noticeStream, retryAfterMs } from './notice-state';
import { occasionOf } from './occasion';

const AUTHOR = { actor: 'review' };
/** After this, a claim is taken to have died with its process. */
const CLAIM_MS = 60_000;
const SENDS_AT_ONCE = 4;

/** When to look at an action again: at a time, when something happens to it, or never. */
export type Again = number | 'when woken' | 'never';

/** Sends one channel's notices. A claim in the notice stream comes before each, so only one replica sends it. */
export class Courier {
  pausedUntil = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly channel: Channel,
  ) {}

  async advance(id: string): Promise<Again> {
    const { ledger, now } = this.runtime;
    let due: Delivery[] = [];
    let again: Again = 'never';
    const claimed = await ledger.update(NOTICES, this.streamOf(id), AUTHOR, async (notices = NO_NOTICES) => {
      // Read after the notices, so that a replica with an older view of the action cannot undo a newer message.
      const { deliveries, isOver } = await this.wanted(id, notices);
      const at = now();
      due = deliveries.filter((delivery) => dueAt(notices, delivery) <= at).slice(0, SENDS_AT_ONCE);
      const next = Math.min(...deliveries.map((delivery) => dueAt(notices, delivery)));
      again = next < Infinity ? next : isOver ? 'never' : 'when woken';
      const until = timestamp(at + CLAIM_MS);
      return due.map((delivery): NoticeFact => ({ type: 'notice.claimed', data: { ...named(id, delivery), until } }));
    });
    await Promise.all(due.map((delivery) => this.send(id, delivery, claimed?.places[delivery.to]?.failures ?? 0)));
    return again;
  }

  private async wanted(id: string, { posted }: NoticeState) {
    const { actions } = this.runtime;
    const state = await actions.load(id);
    if (!state) return { deliveries: [], isOver: true };
    const history = (await actions.history(id)).slice(0, state.revision + 1);
    const deliveries = this.channel
      .deliveries(fullViewOf(state, []), occasionOf(state, history), posted)
      .map((delivery) => ({ ...delivery, version: this.versionOf(delivery.version) }));
    return { deliveries, isOver: !isUnresolved(state.status) };
  }

  private async send(id: string, delivery: Delivery, failures: number): Promise<void> {
    const { ledger, names } = this.runtime;
    const data = named(id, delivery);
    const fact = await delivery.send(`ntc_${names.hash('notice', id, data.to, data.version)}`).then(
      (posted): NoticeFact => ({
        type: 'notice.sent',
        data: { ...data, message: posted ? { ...posted, shows: this.versionOf(posted.shows) } : undefined },
      }),
      (error: unknown) => this.failed(data, error, failures),
    );
    await ledger.update(NOTICES, this.streamOf(id), AUTHOR, () => [fact]);
  }

  private failed(data: ReturnType<typeof named>, cause: unknown, failures: number): NoticeFact {
    const { log, now } = this.runtime;
    const { message: error, pauseMs = 0 } = cause instanceof SendFailure ? cause : new SendFailure(codeOf(cause));
    this.pausedUntil = Math.max(this.pausedUntil, now() + pauseMs);
    const waitMs = retryAfterMs(failures);
    const about = { action: data.action, channel: this.channel.name, error };
    if (waitMs) log.warn(about, 'A notice failed, and will be tried again');
    else log.error({ ...about, alert: true }, 'A notice failed too often, and is given up');
    const retry_at = waitMs ? timestamp(now() + Math.max(waitMs, pauseMs)) : undefined;
    return { type: 'notice.failed', data: { ...data, error, retry_at } };
  }

  private versionOf(content: string): string {
    return this.runtime.names.hash('notice-version', content);
  }

  private streamOf(id: string): string {
    return noticeStream(this.channel.name, id);
  }
}

const named = (action: string, { to, version }: Delivery) => ({ action, to, version });
