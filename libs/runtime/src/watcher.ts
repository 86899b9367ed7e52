import { actionStream, awaitsPerson, CONTROL_STREAM, isOpen, type LogEvent, type Status } from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import type { LogEntry } from '@deedgate/event-store';
import { decode } from '@deedgate/ledger';
import type { Runtime } from './runtime';

export const isSettled = (status: Status) => !isOpen(status);
export const isSettledOrAwaitsPerson = (status: Status) => !isOpen(status) || awaitsPerson(status);

interface Waiter {
  until: (status: Status) => boolean;
  wake: () => void;
}

/** Follows the log for callers who wait, so that they hear of a change made by any replica. */
export class Watcher {
  private readonly waiters = new Map<string, Set<Waiter>>();
  failed = false;
  stopped: Promise<void> = Promise.resolve();

  constructor(private readonly runtime: Runtime) {}

  async start(): Promise<void> {
    const { store, ledger, stopping, log } = this.runtime;
    // This process's own appends are heard of here first, before the indexes and the relay take their turn.
    ledger.listeners.add(({ events }) => this.wake(events.at(-1)));
    stopping.addEventListener('abort', () => {
      for (const waiters of this.waiters.values()) for (const { wake } of waiters) wake();
    });
    this.stopped = store
      .follow(await store.head(), (entries) => this.notice(entries), stopping)
      .catch((err: unknown) => {
        this.failed = true;
        log.error({ err }, 'The log can no longer be followed, so waits run to their end');
      });
  }

  /** The action once `until` holds for it, or as it stands when time is up. */
  async wait(known: ActionState, seconds: number, until: Waiter['until']): Promise<ActionState> {
    if (seconds <= 0 || until(known.status)) return known;
    const { actions, stopping } = this.runtime;
    const stream = actionStream(known.id);
    const waiters = this.waiters.get(stream) ?? new Set();
    const waiter: Waiter = { until, wake: () => {} };
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      waiter.wake();
    }, seconds * 1000);
    this.waiters.set(stream, waiters.add(waiter));
    try {
      for (;;) {
        // Listening starts before the read, so that nothing can slip between them.
        const woken = new Promise<void>((resolve) => (waiter.wake = resolve));
        const last = late || stopping.aborted;
        const state = (await actions.load(known.id)) ?? known;
        if (last || until(state.status)) return state;
        await woken;
      }
    } finally {
      clearTimeout(timer);
      waiters.delete(waiter);
      if (waiters.size === 0) this.waiters.delete(stream);
    }
  }

  private notice(entries: LogEntry[]): void {
    for (const entry of entries) {
      // Reading control is what makes a process drop an erased user's keys.
      if (entry.stream === CONTROL_STREAM) this.runtime.control.current().catch(() => undefined);
      if (this.waiters.has(entry.stream)) this.wake(decode(entry));
    }
  }

  private wake(event: LogEvent | undefined): void {
    if (!event?.progress) return;
    for (const { until, wake } of this.waiters.get(event.stream) ?? []) if (until(event.progress.status)) wake();
  }
}
