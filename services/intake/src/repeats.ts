import { isUnresolved } from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';

export const REPEAT_WINDOW_MS = 24 * 3_600_000;

/** `depends` is a duplicate unless another effect has since succeeded for that user or resource. */
export type Repeat = 'duplicate' | 'new' | 'depends';

/** What a call without a key is, given the latest earlier action with the same agent, user, tool and payload. */
export function classifyRepeat(earlier: ActionState, repeatable: boolean, now: number): Repeat {
  if (isUnresolved(earlier.status)) return 'duplicate';
  if (now - Date.parse(earlier.updatedAt) > REPEAT_WINDOW_MS) return 'new';
  if (earlier.status === 'rejected') return 'duplicate';
  if (earlier.status !== 'succeeded') return 'new';
  // What a reviewer edited is not what is being sent again, so twice would not equal once.
  return repeatable && !earlier.originalPayload ? 'new' : 'depends';
}

/** The last generation that exists, or 0. They exist from 1 without gaps, so it takes a logarithmic number of looks. */
export async function latestGeneration(exists: (generation: number) => Promise<boolean>): Promise<number> {
  let known = 0;
  let missing = 1;
  while (await exists(missing)) [known, missing] = [missing, missing * 2];
  while (missing - known > 1) {
    const middle = Math.floor((known + missing) / 2);
    if (await exists(middle)) known = middle;
    else missing = middle;
  }
  return known;
}
