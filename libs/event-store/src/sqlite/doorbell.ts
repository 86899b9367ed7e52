import { closeSync, constants, openSync, watch, writeSync, type FSWatcher } from 'node:fs';
import { join } from 'node:path';

const POLL_MS = 250;
const POLL_WITHOUT_WATCH_MS = 10;
const RING = Buffer.from('\n');

/**
 * Tells the processes that share a store of each other's commits, through a file that is written after each. Watching
 * the WAL would not do: it is written before the commit can be seen.
 */
export class Doorbell {
  private readonly file: string;
  private readonly descriptor: number;

  constructor(
    dataDir: string,
    private readonly onTrouble: (error: Error) => void,
  ) {
    this.file = join(dataDir, 'events.bell');
    this.descriptor = openSync(this.file, constants.O_WRONLY | constants.O_CREAT, 0o600);
  }

  ring(): void {
    try {
      writeSync(this.descriptor, RING, 0, 1, 0);
    } catch {
      // The commit stands, and listeners find it when they next poll.
    }
  }

  /** Also polls, for a writer that died between its commit and its ring. Returns the way to stop listening. */
  listen(onRing: () => void): () => void {
    let watcher: FSWatcher | undefined;
    let timer = setInterval(onRing, POLL_MS);
    const pollInstead = (cause: unknown) => {
      this.onTrouble(new Error(`Cannot watch ${this.file}, so polling every ${POLL_WITHOUT_WATCH_MS} ms`, { cause }));
      clearInterval(timer);
      timer = setInterval(onRing, POLL_WITHOUT_WATCH_MS);
    };
    try {
      watcher = watch(this.file, onRing).on('error', pollInstead);
    } catch (error) {
      pollInstead(error);
    }
    return () => {
      clearInterval(timer);
      watcher?.close();
    };
  }

  /** Rings once more, for a commit whose ring was still to come. */
  close(): void {
    this.ring();
    closeSync(this.descriptor);
  }
}
