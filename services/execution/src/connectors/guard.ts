import { isJsonObject, type Json, LIMITS, LONGEST_TIMER_MS, startOf } from '@deedgate/contracts';
import { storedBytes } from '@deedgate/domain';
import type { Connector, Outcome, Reply } from './connector';
import { Refusal } from './operations';
import { messageOf, type Provider } from './provider';
import { escapedForms, formsOf, scrub, scrubText } from './secrets';

const ERROR_CHARACTERS = 1000;

function truncated(result: Json): Reply {
  const own = isJsonObject(result) && Object.keys(result).every((key) => key === 'text' || key === 'truncated');
  let text = own && typeof result.text === 'string' ? result.text : JSON.stringify(result);
  for (;;) {
    const reply = { result: { truncated: true, text } };
    const share = LIMITS.resultBytes / storedBytes(reply);
    if (share >= 1) return reply;
    text = startOf(text, Math.floor(text.length * share * 0.99));
  }
}

/** Whether this is only the start of a result. */
export const isTruncated = (result: Json) =>
  isJsonObject(result) && result.truncated === true && 'text' in result && Object.keys(result).length === 2;

function bounded(reply: Reply): Reply {
  if (storedBytes(reply) <= LIMITS.resultBytes) return reply;
  const { result = null } = reply;
  return storedBytes({ result }) <= LIMITS.resultBytes ? { result } : truncated(result);
}

/** Secrets go first, since a cut through one would leave a part that no longer matches. */
function cleaned(outcome: Outcome, forms: string[]): Outcome {
  if ('error' in outcome) outcome.error = startOf(scrubText(outcome.error, forms), ERROR_CHARACTERS);
  if (outcome.kind === 'not_sent' || outcome.result === undefined) return outcome;
  const { result, raw, ...verdict } = outcome;
  const reply = { result: scrub(result, forms), ...(raw !== undefined && { raw: scrub(raw, forms) }) };
  return Object.assign(verdict, bounded(reply));
}

/** Keeps, for any provider, the promises of `Connector`: no rejection, no secret and no oversized reply. */
export function guarded(provider: Provider): Connector {
  const forms = formsOf(provider.secrets);

  async function attempt(make: (signatures: string[]) => Promise<Outcome>): Promise<Outcome> {
    const signatures: string[] = [];
    try {
      const outcome = await make(signatures);
      return cleaned(outcome, forms.concat(...signatures.map(escapedForms)));
    } catch (error) {
      return cleaned({ kind: error instanceof Refusal ? 'refused' : 'ambiguous', error: messageOf(error) }, forms);
    }
  }

  const follow = provider.follow?.bind(provider);
  return {
    keyLifetimeMs: provider.keyLifetimeMs,
    call: (call, timeoutMs) =>
      attempt((signatures) => provider.call(call, Math.min(timeoutMs, LONGEST_TIMER_MS), signatures)),
    follow:
      follow &&
      ((call, pending, timeoutMs) => attempt(() => follow(call, pending, Math.min(timeoutMs, LONGEST_TIMER_MS)))),
    describe(call) {
      try {
        const described = scrub(provider.describe(call), forms);
        return storedBytes(described) <= 2 * LIMITS.bodyBytes ? described : (truncated(described).result ?? null);
      } catch (error) {
        return { error: scrubText(messageOf(error), forms) };
      }
    },
    close: () => provider.close(),
  };
}
