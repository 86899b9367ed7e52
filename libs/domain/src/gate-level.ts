import type { GateLevel, Reversibility, Risk } from '@deedgate/contracts';

export function gateLevelFor(reversibility: Reversibility, risk: Risk): GateLevel {
  if (reversibility === 'irreversible') return 'do-not-auto-execute';
  return reversibility === 'compensatable' || risk === 'privileged' ? 'human-review-required' : 'policy-gated';
}
