import type { Logger } from 'pino';

/** kafkajs hides why a topic could not be created in a list of errors. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return 'errors' in error && Array.isArray(error.errors) ? explain(error.errors[0]) : error.message;
}

/** One part's present trouble, if any. Logs each change, and not each failed attempt. */
export class Trouble {
  private logged: string | undefined;

  constructor(
    public now: string | undefined,
    private readonly log: Logger,
  ) {}

  report(what: string, error: unknown): void {
    this.now = `${what}: ${explain(error)}`;
    if (this.now !== this.logged) this.log.warn(this.now);
    this.logged = this.now;
  }

  clear(): void {
    if (this.logged) this.log.info({ was: this.logged }, 'Kafka works again');
    this.now = this.logged = undefined;
  }
}
