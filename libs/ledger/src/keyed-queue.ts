/** Runs the tasks of one key one after another, and those of different keys side by side. */
export class KeyedQueue {
  private readonly waiting = new Map<string, (() => void)[]>();

  async run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const queue = this.waiting.get(key);
    if (queue) await new Promise<void>((start) => queue.push(start));
    else this.waiting.set(key, []);
    try {
      return await task();
    } finally {
      const startNext = this.waiting.get(key)?.shift();
      if (startNext) startNext();
      else this.waiting.delete(key);
    }
  }
}
