import type { Config } from '@deedgate/config';
import type { EventStore } from '@deedgate/event-store';
import { Actions, Control, Ledger, Runs } from '@deedgate/ledger';
import type { Bus } from '@deedgate/messaging';
import { OpenActions, Projections } from '@deedgate/projections';
import type { Logger } from 'pino';
import { Watcher } from './watcher';

export interface RuntimeParts {
  config: Config;
  dataDir: string;
  env: NodeJS.ProcessEnv;
  store: EventStore;
  bus: Bus;
  log: Logger;
  now: () => number;
  /** Whether sweeps take up work whose message never came. Timers fire either way. */
  recovery: boolean;
}

/** What the services of one process share. Each reaches the others only through the ledger and the bus. */
export class Runtime {
  readonly config;
  readonly dataDir;
  readonly env;
  readonly store;
  readonly bus;
  readonly log;
  readonly now;
  readonly recovery;
  readonly names;
  readonly actions;
  readonly control;
  readonly runs;
  readonly projections;
  readonly watcher;
  /** What a service has found wrong and cannot mend by itself. The process is not ready while there is any. */
  readonly faults = new Set<string>();
  private readonly stopper = new AbortController();
  private index?: OpenActions;

  private constructor(
    parts: RuntimeParts,
    readonly ledger: Ledger,
  ) {
    this.config = parts.config;
    this.dataDir = parts.dataDir;
    this.env = parts.env;
    this.store = parts.store;
    this.bus = parts.bus;
    this.log = parts.log;
    this.now = parts.now;
    this.recovery = parts.recovery;
    this.names = ledger.names;
    this.actions = new Actions(ledger);
    this.control = new Control(ledger);
    this.runs = new Runs(ledger);
    this.projections = new Projections(parts.dataDir, parts.store, parts.log);
    this.watcher = new Watcher(this);
  }

  static async open(parts: RuntimeParts): Promise<Runtime> {
    return new Runtime(parts, await Ledger.open(parts.store, parts.now));
  }

  /** The index of open actions, kept only by a process with a service that asks for it when it is constructed. */
  useOpenActions(): OpenActions {
    return (this.index ??= new OpenActions(this.projections));
  }

  get openActions(): OpenActions | undefined {
    return this.index;
  }

  /** Aborts when the process begins to shut down. */
  get stopping(): AbortSignal {
    return this.stopper.signal;
  }

  /** Call it once the services are constructed. */
  async start(): Promise<void> {
    await this.projections.start();
    await this.watcher.start();
  }

  /** Answers callers who wait, and ends sweeps. Work in hand goes on. */
  beginStop(): void {
    this.stopper.abort();
  }

  async close(): Promise<void> {
    this.beginStop();
    await this.bus.close();
    await this.watcher.stopped;
    await this.projections.close();
    await this.store.close();
  }
}
