import { z } from 'zod';
import { fact, NOTHING } from './envelope';

/** A session lives in its cookie. The log holds only what a cookie cannot say about itself. */
export const SessionFact = z.discriminatedUnion('type', [
  fact('session.link_used', NOTHING, NOTHING),
  fact('session.ended', NOTHING, NOTHING),
]);
export type SessionFact = z.infer<typeof SessionFact>;
