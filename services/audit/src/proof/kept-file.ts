import { jsonIn } from '@deedgate/contracts';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';

/** A JSON file that no rebuild could bring back, so it lies outside the projections. It is never seen half written. */
export class KeptFile<T> {
  private readonly folder: string;
  readonly path: string;

  constructor(
    dataDir: string,
    name: string,
    private readonly schema: z.ZodType<T>,
  ) {
    this.folder = join(dataDir, 'audit');
    this.path = join(this.folder, name);
  }

  async read(): Promise<T | undefined> {
    if (!existsSync(this.path)) return undefined;
    const { data } = this.schema.safeParse(jsonIn(await readFile(this.path, 'utf8')));
    if (data === undefined) throw new Error(`${this.path} is damaged. Bring it back from a backup, or move it away.`);
    return data;
  }

  replace(value: T): Promise<void> {
    return this.write(value, rename);
  }

  /** Of processes that start together on one folder, the first wins. */
  async createIfMissing(value: T): Promise<void> {
    try {
      await this.write(value, link);
    } catch (error) {
      if (!existsSync(this.path)) throw error;
    }
  }

  private async write(value: T, publish: (from: string, to: string) => Promise<void>): Promise<void> {
    const draft = `${this.path}.${randomUUID()}`;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    try {
      await writeFile(draft, `${JSON.stringify(value)}\n`, { mode: 0o600, flush: true });
      await publish(draft, this.path);
    } finally {
      await rm(draft, { force: true });
    }
  }
}
