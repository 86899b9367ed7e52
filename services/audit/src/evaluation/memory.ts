import type { RunState } from '@deedgate/domain';

export interface Table<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
}

/** What counts against a limit, in millionths. `unsure` is the most that actions which cannot be judged may add. */
export interface Total {
  sure: number;
  unsure: number;
}

/** What a back-test carries from one action to the next, as it would have been under the proposed rules. */
export interface Memory {
  /** The actions heard so far, and whether citing one carries taint. */
  actions: Table<{ taints: boolean }>;
  runs: Table<RunState>;
  taints: Table<{ from: number; until: number }>;
  totalAt(key: string, now: number): Total;
  count(key: string, share: Total, until: number): void;
}
