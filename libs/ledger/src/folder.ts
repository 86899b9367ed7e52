import { type LogFact, parseStoredLine, type Recorded } from '@deedgate/contracts';
import { type EventStore, NO_STREAM, type StoredEvent } from '@deedgate/event-store';
import { type Keyring, unseal } from './keyring';
import type { Fold, StreamKind } from './stream-kind';

/** Reads streams, opens their secrets and folds them. */
export class Folder {
  private readonly caches = new Set<{ clear(): void }>();
  /** Rises each time that opened secrets are dropped. */
  era = 0;

  constructor(
    private readonly store: EventStore,
    private readonly keys: Keyring,
  ) {}

  /** With every append that has been acknowledged anywhere. */
  async fold<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<Fold<State> | undefined> {
    const known = kind.foldsIn(this.caches).get(stream);
    const next = (known?.revision ?? NO_STREAM) + 1;
    const stored = kind.rules.lastOnly ? [await this.store.readLast(stream)] : await this.store.read(stream, next);
    let fold = known;
    for (const event of stored) {
      if (event && event.revision >= next) fold = kind.extend(fold, await this.open(kind, event), event.body);
    }
    if (fold && fold !== known) this.remember(kind, stream, fold);
    return fold;
  }

  async history<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<Recorded<F>[]> {
    return Promise.all((await this.store.read(stream)).map((event) => this.open(kind, event)));
  }

  /** Only for what is durable. */
  remember<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string, fold: Fold<State>): void {
    const folds = kind.foldsIn(this.caches);
    if (fold.revision > (folds.peek(stream)?.revision ?? NO_STREAM)) folds.set(stream, fold);
  }

  forget(): void {
    this.era++;
    for (const cache of this.caches) cache.clear();
  }

  private async open<State, F extends LogFact>(kind: StreamKind<State, F>, { body }: StoredEvent) {
    const event = parseStoredLine(body);
    const key = event.sealed && (await this.keys.thatSealed(event.sealed));
    const secret = key && event.sealed ? unseal(key, event.id, event.sealed) : undefined;
    return Object.assign(event, kind.parse({ type: event.type, data: event.data, secret }));
  }
}
