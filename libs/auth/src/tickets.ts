import type { Ledger } from '@deedgate/ledger';
import { z } from 'zod';
import { isSameSecret } from './signatures';

const Envelope = z.object({ until: z.number(), content: z.unknown() });

/** Values that a browser carries for the gate: readable, short-lived, and made only by the holder of the gate's key. */
export class Tickets<T> {
  constructor(
    private readonly ledger: Ledger,
    private readonly purpose: string,
    private readonly schema: z.ZodType<T>,
    readonly lifetimeMs: number,
  ) {}

  issue(content: T): string {
    const until = this.ledger.now() + this.lifetimeMs;
    return this.signed(Buffer.from(JSON.stringify({ until, content })).toString('base64url'));
  }

  read(ticket = ''): T | undefined {
    const [body = ''] = ticket.split('.', 1);
    if (!isSameSecret(ticket, this.signed(body))) return undefined;
    const { until, content } = Envelope.parse(JSON.parse(Buffer.from(body, 'base64url').toString()));
    return this.ledger.now() < until ? this.schema.parse(content) : undefined;
  }

  private signed(body: string): string {
    return `${body}.${this.ledger.names.hash('ticket', this.purpose, body)}`;
  }
}
