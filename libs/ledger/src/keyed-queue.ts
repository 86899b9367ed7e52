/** Runs the tasks of one key one after another, and those of different keys side by side. */
export class KeyedQueue {
  private readonly waiting = new Map<string, (() => void)[]>();

  async run<T>(key: string, task: () => Promise<T>): Promise<T> {
    if (!this.tryTake(key)) await new Promise<void>((start) => this.waiting.get(key)?.push(start));
    try {
      return await task();
    } finally {
      this.release(key);
    }
  }

  /** Takes the key if it is free. Whoever gets it must release it. */
  tryTake(key: string): boolean {
    if (this.waiting.has(key)) return false;
    this.waiting.set(key, []);
    return true;
  }

  release(key: string): void {
    const startNext = this.waiting.get(key)?.shift();
    if (startNext) startNext();
    else this.waiting.delete(key);
  }
}
