import { LIMITS, LONGEST_TIMER_MS, startOf } from '@deedgate/contracts';
import { storedBytes } from '@deedgate/domain';
import { bounded, truncated } from './bounds';
import type { Call, Connector, Outcome } from './connector';
import { Refusal } from './operations';
import { messageOf, type Provider } from './provider';
import { escapedForms, formsOf, scrub, scrubText } from './secrets';

const ERROR_CHARACTERS = 1000;

/** Secrets go first, since a cut through one would leave a part that no longer matches. */
function cleaned(outcome: Outcome, forms: string[], roomBytes: number = LIMITS.resultBytes): Outcome {
  if ('error' in outcome) outcome.error = startOf(scrubText(outcome.error, forms), ERROR_CHARACTERS);
  if (outcome.kind === 'not_sent' || outcome.result === undefined) return outcome;
  const { result, raw, ...verdict } = outcome;
  return Object.assign(verdict, bounded(scrub(result, forms), raw && scrub(raw, forms), roomBytes));
}

/** Keeps, for any provider, the promises of `Connector`: no rejection, no secret and no oversized reply. */
export function guarded(provider: Provider): Connector {
  const forms = formsOf(provider.secrets);

  async function attempt({ roomBytes }: Call, make: (signatures: string[]) => Promise<Outcome>): Promise<Outcome> {
    const signatures: string[] = [];
    try {
      const outcome = await make(signatures);
      return cleaned(outcome, forms.concat(...signatures.map(escapedForms)), roomBytes);
    } catch (error) {
      return cleaned({ kind: error instanceof Refusal ? 'refused' : 'ambiguous', error: messageOf(error) }, forms);
    }
  }

  const follow = provider.follow?.bind(provider);
  return {
    keyLifetimeMs: provider.keyLifetimeMs,
    call: (call, timeoutMs) =>
      attempt(call, (signatures) => provider.call(call, Math.min(timeoutMs, LONGEST_TIMER_MS), signatures)),
    follow:
      follow &&
      ((call, pending, timeoutMs) => attempt(call, () => follow(call, pending, Math.min(timeoutMs, LONGEST_TIMER_MS)))),
    describe(call) {
      try {
        const described = scrub(provider.describe(call), forms);
        return storedBytes(described) <= 2 * LIMITS.bodyBytes ? described : truncated(described, LIMITS.resultBytes);
      } catch (error) {
        return { error: scrubText(messageOf(error), forms) };
      }
    },
    close: () => provider.close(),
  };
}
