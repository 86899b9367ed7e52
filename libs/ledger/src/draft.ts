import { type LogFact, timestamp } from '@deedgate/contracts';
import { NO_STREAM } from '@deedgate/event-store';
import { encode, type EncodedEvent } from './encode';
import type { Folder } from './folder';
import type { Author, Decide, Ledger, Streams } from './ledger';
import type { Fold, StreamKind } from './stream-kind';

interface DraftedAppend {
  stream: string;
  expectedRevision: number;
  events: EncodedEvent[];
  previousAt?: string;
  fold: Fold<unknown>;
  remember: () => void;
}

/** Says that something cannot be done in a draft, and is left for its service to do when the message comes. */
export const LATER = new Error('This must wait until the draft is stored');

/**
 * Appends that are decided one upon another before any is stored. They go to the store in order, each only if the one
 * before it has landed, so the log is one that separate writes could have left. Nothing outside may be told of a draft.
 */
export class Draft implements Streams {
  readonly appends: DraftedAppend[] = [];
  /** What came of each append, once the draft is closed. Empty if none was tried. */
  private readonly outcomes: Promise<Promise<boolean>[]>;
  private settle: (outcomes: Promise<boolean>[]) => void = () => {};
  private readonly era: number;
  private readonly held: string[] = [];
  private lacksKey = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly folder: Folder,
    private readonly locks: { tryTake(stream: string): boolean; release(stream: string): void },
    /** Its writer holds this stream's lock. */
    private readonly stream: string,
  ) {
    this.outcomes = new Promise((resolve) => (this.settle = resolve));
    this.era = folder.era;
  }

  /** Whether it holds a secret that may be erased by now, or that could not be sealed. */
  get isDoubtful(): boolean {
    return this.era !== this.folder.era || this.lacksKey;
  }

  /** Whether all that has been drafted so far becomes durable. Rejects if that is not known. */
  landed(): Promise<boolean> {
    const last = this.appends.length - 1;
    return this.outcomes.then((outcomes) => outcomes[last] ?? false);
  }

  async load<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Promise<State | undefined> {
    return (this.drafted(kind, stream) ?? (await this.folder.fold(kind, stream)))?.state;
  }

  async update<State, F extends LogFact>(
    kind: StreamKind<State, F>,
    stream: string,
    { actor, subject }: Author,
    decide: NoInfer<Decide<State, F>>,
  ): Promise<State | undefined> {
    this.hold(stream);
    const before = this.drafted(kind, stream) ?? (await this.folder.fold(kind, stream));
    const facts = await decide(before?.state);
    if (facts.length === 0) return before?.state;

    const hasSecret = facts.some(({ secret }) => secret);
    const key = hasSecret ? await this.sealingKey(stream, subject, before) : undefined;
    this.lacksKey ||= hasSecret && !key;
    const { names, now } = this.ledger;
    const occurredAt = timestamp(now());
    const { events, after } = encode(kind, before, facts, { gateId: names.gateId, stream, actor, occurredAt, key });
    if (!after) return undefined;
    this.appends.push({
      stream,
      expectedRevision: before?.revision ?? NO_STREAM,
      events,
      previousAt: before?.lastAt,
      fold: after,
      remember: () => this.isDoubtful || this.folder.remember(kind, stream, after),
    });
    return after.state;
  }

  close(outcomes: Promise<boolean>[]): void {
    for (const stream of this.held) this.locks.release(stream);
    this.settle(outcomes);
  }

  private drafted<State, F extends LogFact>(kind: StreamKind<State, F>, stream: string): Fold<State> | undefined {
    const fold = this.appends.findLast((append) => append.stream === stream)?.fold;
    return kind.owns(fold) ? fold : undefined;
  }

  /** To wait for a second lock could deadlock, and would keep the first writer from its answer. */
  private hold(stream: string): void {
    if (stream === this.stream || this.held.includes(stream)) return;
    if (!this.locks.tryTake(stream)) throw LATER;
    this.held.push(stream);
  }

  private sealingKey(stream: string, subject: string | undefined, fold: Fold<unknown> | undefined) {
    if (fold?.sealedBy) return this.ledger.keys.thatSealed(fold.sealedBy);
    if (subject === undefined) throw new Error(`A secret for ${stream} has no subject to be sealed under`);
    return this.ledger.keys.current(subject);
  }
}
