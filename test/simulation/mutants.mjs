import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './build.mjs';

const CAN_EXECUTE = 'libs/domain/src/can-execute.ts';
const EFFECTS = 'services/execution/src/effects.ts';

/** Only a forged or faulty event can fail any other condition, and the simulation's store forges none. */
const REACHABLE = ['cancelled', 'expired', 'stale_rulebook', 'standing_approval_ended', 'halted'];

const [table] = /CONDITIONS = \[[^]*?^\]/m.exec(readFileSync(join(ROOT, CAN_EXECUTE), 'utf8'));
const conditions = Array.from(table.matchAll(/^ {2}\[\s*'(\w+)',/gm), ([, code]) => ({
  name: code,
  file: CAN_EXECUTE,
  find: new RegExp(`\\[\\s*'${code}',`),
  replace: '$& () => true,',
  tests: REACHABLE.includes(code) ? ['table', 'simulation'] : ['table'],
}));

const safeguard = (name, file, find, replace) => ({ name, file, find, replace, tests: ['simulation'] });

/** Each takes one safeguard out of the product's source. */
export const MUTANTS = [
  ...conditions,
  safeguard('claim', EFFECTS, "[{ type: 'effect.started', data }]", '[]'),
  safeguard('winning-the-claim', EFFECTS, 'if (!claim.written) return claim.state;', ''),
  safeguard('storing-the-claim', 'services/execution/src/executor.ts', '(await claim.landed)', 'true'),
  safeguard('appends-in-order', 'libs/ledger/src/ledger.ts', 'events, last)', 'events)'),
  safeguard('check-after-claim', EFFECTS, 'control !== checked', 'false'),
  safeguard('turn', EFFECTS, 'if (behind) return', 'if (false) return'),
  safeguard('second-look', EFFECTS, 'if (!instead && state.assessed?.look)', 'if (false)'),
  safeguard('reservation', 'services/policy/src/assessor.ts', /await reservations\.reserve\(hearing[^)]*\)/, 'true'),
  safeguard('fresh-totals', 'services/policy/src/reservations.ts', /await this\.totals\.caughtUp\(\);/, ''),
  safeguard('key-lifetime', 'services/execution/src/outcomes.ts', /arrivesBy < Date/, '0 < Date'),
  safeguard('repeats', 'services/intake/src/repeats.ts', "return 'duplicate'", "return 'new'"),
  safeguard('taint', 'services/execution/src/reads.ts', 'if (untrusted) await', 'if (false) await'),
  safeguard('recovery', 'libs/runtime/src/sweep.ts', 'this.runtime.recovery ?', 'false ?'),
];
