import { z } from 'zod';
import { RunUpdate, StandingApproval } from './api';
import { fact, NOTHING } from './envelope';
import { Rulebook } from './rulebook';
import { Timestamp } from './vocabulary';

export const HaltScope = z.object({ agent: z.string().optional(), tool: z.string().optional() });
export type HaltScope = z.infer<typeof HaltScope>;
const HaltReason = z.object({ reason: z.string().optional() });

export const ControlFact = z.discriminatedUnion('type', [
  fact('rulebook.applied', z.object({ version: z.string(), rulebook: Rulebook }), NOTHING),
  fact('gate.halted', HaltScope, HaltReason),
  fact('gate.resumed', HaltScope, HaltReason),
  fact('standing.granted', StandingApproval.omit({ when: true }), StandingApproval.pick({ when: true })),
  fact('standing.revoked', z.object({ id: z.string() }), NOTHING),
  /** The subject is a keyed hash of the user. */
  fact('user.erased', z.object({ subject: z.string() }), NOTHING),
  /** The keys are gone from the store, so each process drops what it holds in memory. */
  fact('erasure.completed', z.object({ subject: z.string() }), NOTHING),
]);
export type ControlFact = z.infer<typeof ControlFact>;

export const RunFact = z.discriminatedUnion('type', [
  /** The fingerprint is a keyed hash of tool and payload. */
  fact('run.stepped', z.object({ action: z.string(), fingerprint: z.string() }), NOTHING),
  fact('run.tainted', z.object({ action: z.string() }), NOTHING),
  fact('run.stopped', z.object({ reason: z.enum(['cancelled', 'step_budget', 'loop']) }), NOTHING),
  fact('run.updated', z.object({ agent: z.string() }), RunUpdate),
]);
export type RunFact = z.infer<typeof RunFact>;

export const LimitFact = fact(
  'limit.reserved',
  z.object({ limit: z.string(), action: z.string(), round: z.number(), amount: z.number(), window_ms: z.number() }),
  NOTHING,
);
export type LimitFact = z.infer<typeof LimitFact>;

/** The holder may claim its effect only at `revision` of its own stream, so any later event there ends the turn. */
export const TurnFact = fact(
  'turn.taken',
  z.object({ action: z.string(), revision: z.number(), until: Timestamp }),
  NOTHING,
);
export type TurnFact = z.infer<typeof TurnFact>;
