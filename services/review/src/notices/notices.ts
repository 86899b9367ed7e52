import type { ProjectionRunner } from '@deedgate/projections';
import { Runtime } from '@deedgate/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from './channel';
import { Courier } from './courier';
import { emailChannel } from './email';
import { outboxOf } from './outbox';
import { slackChannel } from './slack';
import { webhookChannel } from './webhook';

const PAUSE_MS = 100;
const AFTER_ERROR_MS = 10_000;
/** How many actions one channel works on at once. */
const BATCH = 4;

type OpenChannel = () => Channel | Promise<Channel>;

interface Row {
  id: string;
  wakes: number;
}

/** Runs each configured channel apart from the others, and from review, so that one that is down holds up nothing. */
@Injectable()
export class Notices implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly lanes: { outbox: ProjectionRunner; open: OpenChannel }[] = [];
  private readonly running: Promise<void>[] = [];

  constructor(private readonly runtime: Runtime) {
    const { notices, url } = runtime.config;
    if (!url) return;
    const { slack, email, webhook } = notices;
    const add = (name: string, open: OpenChannel) =>
      this.lanes.push({ outbox: runtime.projections.use(outboxOf(name)), open });
    if (slack) add('slack', () => slackChannel(slack, url));
    if (email) add('email', () => emailChannel(email, url, runtime));
    if (webhook) add('webhook', () => webhookChannel(webhook, url));
  }

  async onApplicationBootstrap(): Promise<void> {
    for (const { outbox, open } of this.lanes)
      this.running.push(this.run(outbox, new Courier(this.runtime, await open())));
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.running);
  }

  private async run({ db }: ProjectionRunner, courier: Courier): Promise<void> {
    const { stopping, now, log } = this.runtime;
    const due = db.prepare<[number], Row>(
      `SELECT id, wakes FROM outbox WHERE due_at <= ? ORDER BY due_at LIMIT ${BATCH}`,
    );
    const postpone = db.prepare('UPDATE outbox SET due_at = :at WHERE id = :id AND wakes = :wakes');
    const remove = db.prepare('DELETE FROM outbox WHERE id = :id AND wakes = :wakes');
    const failed = (err: unknown) => log.error({ err }, 'Notices could not be worked on, and will be tried again');

    async function advance(row: Row): Promise<void> {
      const again = await courier.advance(row.id).catch((error: unknown) => {
        failed(error);
        return now() + AFTER_ERROR_MS;
      });
      if (again === 'never') remove.run(row);
      else postpone.run({ ...row, at: again === 'when woken' ? null : again });
    }

    async function advanceDue(): Promise<boolean> {
      const rows = now() < courier.pausedUntil ? [] : due.all(now());
      await Promise.all(rows.map(advance));
      return rows.length > 0;
    }

    while (!stopping.aborted) await sleep((await advanceDue().catch(failed)) ? 0 : PAUSE_MS);
  }
}
