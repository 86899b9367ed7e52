import type { Position } from '@deedgate/event-store';
import { decode } from '@deedgate/ledger';
import type { Lease } from '@deedgate/messaging';
import { Runtime } from '@deedgate/runtime';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { messagesFor } from './messages-for';

const OTHER_STORE =
  'The event store lacks events that the relay has published, so it is another store or an older copy. ' +
  'Give each gate, and a restored one, its own DEEDGATE_KAFKA_PREFIX';

/** The outbox: publishes the log from a saved position, so that nothing else writes to both store and broker. */
@Injectable()
export class Relay implements OnModuleInit {
  constructor(private readonly runtime: Runtime) {}

  async onModuleInit(): Promise<void> {
    const startedAt = await this.runtime.store.head();
    await this.runtime.bus.lead((lease) => this.publish(lease, startedAt));
  }

  private async publish(lease: Lease, startedAt: Position | undefined): Promise<void> {
    const { store, bus } = this.runtime;
    await store.follow(
      lease.from === 'now' ? startedAt : await this.savedPosition(lease),
      async (entries) => {
        await bus.publish(messagesFor(entries.map(decode)));
        const last = entries.at(-1);
        if (last) lease.save(last.position, last.id);
      },
      lease.signal,
    );
  }

  private async savedPosition({ from }: Lease): Promise<Position | undefined> {
    if (typeof from === 'string') return undefined;
    if ((await this.runtime.store.entryAt(from.position))?.id === from.eventId) return from.position;
    this.runtime.faults.add(OTHER_STORE);
    throw new Error(OTHER_STORE);
  }
}
