import type { EventHeader, Fact, Progress, Recorded, Sealed } from '@deedgate/contracts';
import { LRUCache } from 'lru-cache';
import { hash } from 'node:crypto';
import { z } from 'zod';

/** A stream's state, and what the next append to it needs. */
export interface Fold<State> {
  kind: object;
  state: State;
  revision: number;
  lastId: string;
  lastAt: string;
  lastHash: string;
  bytes: number;
  /** The key of the stream's first secret. Later ones use it too, so that none outlives an erasure. */
  sealedBy?: Omit<Sealed, 'ciphertext'>;
}

interface StreamRules<State, F extends Fact> {
  facts: z.ZodType<F>;
  evolve: (state: State | undefined, event: Recorded<F>) => State;
  progress?: (before: State | undefined, after: State) => Progress;
  /** For a stream that grows without end, whose last event says all that matters. */
  lastOnly?: boolean;
  /** For the one stream that is needed so often that it must stay folded, whatever its size. */
  pinned?: boolean;
}

/** All the fold caches of one ledger. */
type Caches = Set<{ clear(): void }>;

const CACHED_STREAMS = 1000;
const CACHED_BYTES = 8 << 20;

/** How the events of a kind of stream are read and folded. */
export class StreamKind<State, F extends Fact> {
  private readonly folds = new WeakMap<Caches, LRUCache<string, Fold<State>>>();
  private compiled?: z.ZodType<F>;

  constructor(readonly rules: StreamRules<State, F>) {}

  /** What a ledger has folded so far. It only saves work: every use first reads what came after. */
  foldsIn(caches: Caches): LRUCache<string, Fold<State>> {
    let folds = this.folds.get(caches);
    if (!folds) {
      const bounded = {
        max: CACHED_STREAMS,
        maxSize: CACHED_BYTES,
        sizeCalculation: ({ bytes }: Fold<State>) => bytes,
      };
      folds = new LRUCache<string, Fold<State>>(this.rules.pinned ? { max: 1 } : bounded);
      this.folds.set(caches, folds);
      caches.add(folds);
    }
    return folds;
  }

  owns(fold: Fold<unknown> | undefined): fold is Fold<State> {
    return fold?.kind === this;
  }

  parse(fact: unknown): F {
    return (this.compiled ??= z.compile(this.rules.facts)).parse(fact);
  }

  /** The fold after an event that was read from the store. */
  extend(fold: Fold<State> | undefined, event: Recorded<F>, body: string): Fold<State> {
    if (!this.rules.lastOnly && event.prev_hash !== (fold?.lastHash ?? null)) {
      throw new Error(`The log has been altered: ${event.stream} does not chain at revision ${event.revision}`);
    }
    return this.folded(fold, this.rules.evolve(fold?.state, event), event, body);
  }

  folded(
    fold: Fold<State> | undefined,
    state: State,
    { id, revision, occurred_at, sealed }: EventHeader,
    body: string,
  ): Fold<State> {
    return {
      kind: this,
      state,
      revision,
      lastId: id,
      lastAt: occurred_at,
      lastHash: hash('sha256', body),
      bytes: body.length + (this.rules.lastOnly ? 0 : (fold?.bytes ?? 0)),
      sealedBy: fold?.sealedBy ?? (sealed ? { subject: sealed.subject, key_id: sealed.key_id } : undefined),
    };
  }
}

export const lastEventKind = <F extends Fact>(facts: z.ZodType<F>) =>
  new StreamKind<Recorded<F>, F>({ facts, evolve: (_, event) => event, lastOnly: true });
