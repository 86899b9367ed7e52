import { durationMs, type LimitRule, type RequestData } from '@deedgate/contracts';
import type { Scope } from './cel';
import { asking, Denied } from './denial';
import { valueOf } from './tool-scope';

/** Room that an action needs under a limit. */
export interface Claim {
  limit: string;
  /** Whose total it counts towards. */
  holder: string;
  amount: number;
  max: number;
  windowMs: number;
}

/** Totals are kept in whole millionths, so that adding and taking away leaves no residue. */
export const inMillionths = (amount: number) => Math.round(amount * 1e6);

export function holderOf({ per }: LimitRule, { agent, subject, run }: RequestData): string {
  if (per === 'run') return `run ${run ?? `${agent} ${subject}`}`;
  return per === 'agent' ? `agent ${agent}` : `user ${subject}`;
}

export function claimsOf(limits: LimitRule[], request: RequestData, scope: Scope): Claim[] {
  return limits.map((rule) => {
    const { id, sum } = rule;
    const amount = sum === undefined ? 1 : asking('limit', id, () => valueOf(sum, scope, `limit ${id}`));
    if (typeof amount !== 'number' || !Number.isFinite(amount) || amount < 0) {
      throw new Denied('limit', 'invalid_amount', 'The amount must be a number that is not negative.', { rule: id });
    }
    return {
      limit: id,
      holder: holderOf(rule, request),
      amount,
      max: rule.max,
      windowMs: durationMs(rule.window),
    };
  });
}
