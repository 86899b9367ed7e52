import { checkApprovals } from './approval';
import { checkLimits, checkOnce, checkTurns } from './effects';
import { controlsOf, storiesOf } from './history';
import { checkExplained, checkNothingLost, checkNothingStuck } from './log';

// Approvals go first: they find the rules under which each effect counts towards its limit.
const CHECKS = [
  checkApprovals,
  checkOnce,
  checkNothingLost,
  checkNothingStuck,
  checkExplained,
  checkLimits,
  checkTurns,
];

/** Holds what the world and the callers saw against the stored log. It imports nothing from the gate. */
export function check(observed) {
  const record = { ...observed, stories: storiesOf(observed), controls: controlsOf(observed) };
  return CHECKS.flatMap((each) => [...each(record)]);
}
