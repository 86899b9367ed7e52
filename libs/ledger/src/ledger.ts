import type { LogEvent, LogFact, Recorded } from '@deedgate/contracts';
import type { EventStore } from '@deedgate/event-store';
import { Draft } from './draft';
import { Folder } from './folder';
import { KeyedQueue } from './keyed-queue';
import { Keyring } from './keyring';
import { Names } from './names';
import type { StreamKind } from './stream-kind';

const FAILURE_LASTS_MS = 10_000;

export interface Author {
  actor: string;
  /** Whose key seals the secrets of a stream that has none yet. */
  subject?: string;
}

export type Decide<State, F> = (state: State | undefined) => F[] | Promise<F[]>;

/** Streams as they are stored, or as a draft would leave them. */
export interface Streams {
  load<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<State | undefined>;
  update<State, F extends LogFact>(
    kind: StreamKind<State, F>,
    stream: string,
    author: Author,
    decide: NoInfer<Decide<State, F>>,
  ): Promise<State | undefined>;
}

/** The log as services use it: folded streams, and the one write loop. */
export class Ledger implements Streams {
  /** Each hears of this process's appends, once they are durable. */
  readonly listeners = new Set<(append: { events: LogEvent[]; previousAt?: string }) => void>();
  private failedAt?: number;
  private readonly queue = new KeyedQueue();
  private readonly folder;

  private constructor(
    readonly store: EventStore,
    readonly keys: Keyring,
    readonly names: Names,
    readonly now: () => number,
  ) {
    this.folder = new Folder(store, keys);
  }

  static async open(store: EventStore, now: () => number): Promise<Ledger> {
    const keys = new Keyring(store);
    return new Ledger(store, keys, new Names(await keys.current('gate')), now);
  }

  /** The stream's state, with every append that has been acknowledged anywhere. */
  async load<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<State | undefined> {
    return (await this.folder.fold(kind, stream))?.state;
  }

  /** The stream's events, with their secrets opened. */
  history<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<Recorded<F>[]> {
    return this.folder.history(kind, stream);
  }

  /**
   * Reads, decides, and appends at the revision that was read. If another writer got there first, it decides again,
   * which is what makes redelivery, replicas and races harmless. Resolves with the state after these facts.
   * `carryOn` may draft what comes next, which is stored if it can be and is not tried again.
   */
  update<State, F extends LogFact>(
    kind: StreamKind<State, F>,
    stream: string,
    author: Author,
    decide: NoInfer<Decide<State, F>>,
    carryOn?: (state: State, draft: Draft) => Promise<void>,
  ): Promise<State | undefined> {
    return this.queue.run(stream, async () => {
      for (;;) {
        const draft = new Draft(this, this.folder, this.queue, stream);
        let outcomes: Promise<boolean>[] = [];
        try {
          const state = await draft.update(kind, stream, author, decide);
          if (state === undefined || draft.appends.length === 0) return state;
          await carryOn?.(state, draft);
          outcomes = this.send(draft);
          await this.takeNote(draft, outcomes);
          if (await outcomes[0]) return state;
        } finally {
          draft.close(outcomes);
        }
      }
    });
  }

  /** Whether the last append failed, a short while ago. It lapses, since a process that is sent no work tries no other. */
  get failedLately(): boolean {
    return this.failedAt !== undefined && this.now() - this.failedAt < FAILURE_LASTS_MS;
  }

  /** Drops every key and every opened secret that this process holds. */
  forget(): void {
    this.keys.forget();
    this.folder.forget();
  }

  private send({ appends }: Draft): Promise<boolean>[] {
    let last: Promise<boolean> | undefined;
    return appends.map(
      ({ stream, expectedRevision, events }) => (last = this.store.append(stream, expectedRevision, events, last)),
    );
  }

  private async takeNote({ appends }: Draft, outcomes: Promise<boolean>[]): Promise<void> {
    const settled = await Promise.allSettled(outcomes);
    for (const [index, { events, previousAt, remember }] of appends.entries()) {
      const outcome = settled[index];
      if (outcome?.status !== 'fulfilled') return void (this.failedAt = this.now());
      if (!outcome.value) return;
      this.failedAt = undefined;
      remember();
      for (const listener of this.listeners) listener({ events: events.map(({ parsed }) => parsed), previousAt });
    }
  }
}
