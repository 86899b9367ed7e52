import { type Authenticator, bearerOf } from '@deedgate/auth';
import { LIMITS, Problem } from '@deedgate/contracts';
import type { FastifyInstance } from 'fastify';

/** What the requests in hand may hold between them. Each counts as its body, plus what it takes to keep one open. */
const BUDGET_BYTES = { agents: 96 << 20, people: 16 << 20, others: 32 << 20 };
const REQUEST_BYTES = 12 << 10;

/**
 * Refuses requests before their bodies are read, once those in hand fill a budget. Agents cannot crowd out the person
 * who comes to halt them, and callers with no known token can crowd out neither.
 */
export function boundRequestsInHand(server: FastifyInstance, authenticator: Authenticator): void {
  const inHand = { agents: 0, people: 0, others: 0 };
  server.addHook('onRequest', ({ headers, url }, reply, done) => {
    const declared = headers['transfer-encoding'] ? LIMITS.bodyBytes : Number(headers['content-length'] ?? 0);
    if (declared === 0 && url.startsWith('/health/')) return done();
    const cost = REQUEST_BYTES + Math.min(declared, LIMITS.bodyBytes);
    const owner = authenticator.ownerOf(bearerOf(headers) ?? '');
    const pool = !owner ? 'others' : owner.kind === 'person' ? 'people' : 'agents';
    if (inHand[pool] + cost > BUDGET_BYTES[pool]) {
      return done(new Problem(429, 'overloaded', 'The gate has too many requests in hand. Nothing was recorded.'));
    }
    inHand[pool] += cost;
    reply.raw.once('close', () => (inHand[pool] -= cost));
    done();
  });
}
