import {
  EventHeader,
  LIMITS,
  type LogEvent,
  type LogFact,
  Problem,
  type Recorded,
  SCHEMA_VERSION,
  timestamp,
} from '@deedgate/contracts';
import { type EventStore, type NewEvent, NO_STREAM, type StoredEvent } from '@deedgate/event-store';
import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { expectInLog } from './decode';
import { KeyedQueue } from './keyed-queue';
import { Keyring, seal, unseal } from './keyring';
import { Names } from './names';
import type { Fold, StreamKind } from './stream-kind';

const FAILURE_LASTS_MS = 10_000;

export interface Author {
  actor: string;
  /** Whose key seals the secrets of a stream that has none yet. */
  subject?: string;
}

export type Decide<State, F> = (state: State | undefined) => F[] | Promise<F[]>;

/** The log as services use it: folded streams, and the one write loop. */
export class Ledger {
  private readonly caches = new Set<{ clear(): void }>();
  /** Each hears of this process's appends, once they are durable. */
  readonly listeners = new Set<(append: { events: LogEvent[]; previousAt?: string }) => void>();
  private failedAt?: number;
  private readonly queue = new KeyedQueue();

  private constructor(
    readonly store: EventStore,
    readonly keys: Keyring,
    readonly names: Names,
    readonly now: () => number,
  ) {}

  static async open(store: EventStore, now: () => number): Promise<Ledger> {
    const keys = new Keyring(store);
    return new Ledger(store, keys, new Names(await keys.current('gate')), now);
  }

  /** The stream's state, with every append that has been acknowledged anywhere. */
  async load<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<State | undefined> {
    return (await this.fold(kind, stream))?.state;
  }

  /** The stream's events, with their secrets opened. */
  async history<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<Recorded<F>[]> {
    const events = await this.store.read(stream);
    return Promise.all(events.map((event) => this.openEvent(kind.rules.facts, event)));
  }

  /**
   * Reads, decides, and appends at the revision that was read. If another writer got there first, it decides again,
   * which is what makes redelivery, replicas and races harmless. Resolves with the state after.
   */
  update<State, F extends LogFact>(
    kind: StreamKind<State, F>,
    stream: string,
    author: Author,
    decide: NoInfer<Decide<State, F>>,
  ): Promise<State | undefined> {
    return this.queue.run(stream, async () => {
      for (;;) {
        const before = await this.fold(kind, stream);
        const facts = await decide(before?.state);
        if (facts.length === 0) return before?.state;
        const { events, logged, after } = await this.write(kind, stream, author, before, facts);
        if (!(await this.store.append(stream, before?.revision ?? NO_STREAM, events).catch(this.noteFailure))) continue;
        this.failedAt = undefined;
        for (const listener of this.listeners) listener({ events: logged, previousAt: before?.lastAt });
        return this.remember(kind, stream, after)?.state;
      }
    });
  }

  /** Whether the last append failed, a short while ago. It lapses, since a process that is sent no work tries no other. */
  get failedLately(): boolean {
    return this.failedAt !== undefined && this.now() - this.failedAt < FAILURE_LASTS_MS;
  }

  private readonly noteFailure = (error: unknown): never => {
    this.failedAt = this.now();
    throw error;
  };

  /** Drops every key and every opened secret that this process holds. */
  forget(): void {
    this.keys.forget();
    for (const cache of this.caches) cache.clear();
  }

  private async fold<State, F extends LogFact>(
    kind: StreamKind<State, F>,
    stream: string,
  ): Promise<Fold<State> | undefined> {
    const known = kind.foldsIn(this.caches).get(stream);
    const next = (known?.revision ?? NO_STREAM) + 1;
    const stored = kind.rules.lastOnly ? [await this.store.readLast(stream)] : await this.store.read(stream, next);
    let fold = known;
    for (const event of stored) {
      if (event && event.revision >= next)
        fold = kind.extend(fold, await this.openEvent(kind.rules.facts, event), event.body);
    }
    return fold === known ? known : this.remember(kind, stream, fold);
  }

  private remember<State, F extends LogFact>(
    kind: StreamKind<State, F>,
    stream: string,
    fold: Fold<State> | undefined,
  ) {
    const folds = kind.foldsIn(this.caches);
    if (fold && fold.revision > (folds.peek(stream)?.revision ?? NO_STREAM)) folds.set(stream, fold);
    return fold;
  }

  private async openEvent<F extends LogFact>(facts: z.ZodType<F>, { body }: StoredEvent): Promise<Recorded<F>> {
    const stored: object = parseObject(body);
    const header = EventHeader.parse(stored);
    const key = header.sealed && (await this.keys.thatSealed(header.sealed));
    const secret = key && header.sealed ? unseal(key, header.id, header.sealed) : undefined;
    return Object.assign(header, facts.parse(Object.assign(stored, { secret })));
  }

  private async write<State, F extends LogFact>(
    kind: StreamKind<State, F>,
    stream: string,
    author: Author,
    before: Fold<State> | undefined,
    facts: F[],
  ) {
    const key = facts.some(({ secret }) => secret) ? await this.sealingKey(stream, author, before) : undefined;
    const occurredAt = timestamp(this.now());
    const events: NewEvent[] = [];
    const logged: LogEvent[] = [];
    let after = before;
    for (const fact of facts) {
      const id = randomUUID();
      // The fields are in the order in which they are stored.
      const stored = {
        id,
        type: fact.type,
        schema_version: SCHEMA_VERSION,
        gate_id: this.names.gateId,
        stream,
        revision: (after?.revision ?? NO_STREAM) + 1,
        occurred_at: occurredAt,
        actor: author.actor,
        causation_id: before?.lastId ?? null,
        prev_hash: after?.lastHash ?? null,
        data: fact.data,
        sealed: key && fact.secret ? seal(key, id, fact.secret) : null,
      } as const;
      const state = kind.rules.evolve(after?.state, Object.assign({}, stored, fact, key ? undefined : NO_SECRET));
      const progress = events.length === facts.length - 1 ? kind.rules.progress?.(before?.state, state) : undefined;
      const body = JSON.stringify(progress ? { ...stored, data: Object.assign({}, fact.data, { progress }) } : stored);
      events.push({ id, type: fact.type, body });
      after = kind.folded(after, state, stored, body);
      const event = Object.assign<EventHeader, LogFact, object>(stored, fact, { secret: undefined, progress });
      expectInLog(body, event);
      logged.push(event);
    }
    checkSize(events);
    return { events, logged, after };
  }

  private sealingKey(stream: string, { subject }: Author, fold: Fold<unknown> | undefined) {
    if (fold?.sealedBy) return this.keys.thatSealed(fold.sealedBy);
    if (subject === undefined) throw new Error(`A secret for ${stream} has no subject to be sealed under`);
    return this.keys.current(subject);
  }
}

/** Sending it again would not help, so the caller must hear a refusal, and not that the store is in trouble. */
function checkSize(events: NewEvent[]): void {
  const bytes = events.reduce((sum, { body }) => sum + Buffer.byteLength(body), 0);
  if (bytes > LIMITS.appendBytes)
    throw new Problem(
      413,
      'too_large',
      `This would take ${bytes} bytes in the log, and ${LIMITS.appendBytes} is the most.`,
    );
}

const NO_SECRET = { secret: undefined };

const parseObject: (line: string) => object = JSON.parse;
