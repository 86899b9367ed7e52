import { asJsonObject, type ReplayedDecision, type Rulebook } from '@deedgate/contracts';
import { sameJson } from '@deedgate/domain';
import { judge } from '@deedgate/rules';
import { type Decision, rulingOf } from './decisions';

/** All that `judge` decides, as the log stores it. The resource's keyed hash is added after judging. */
function fieldsOf({ assessment: { answers, denial, terms, checks_result }, content }: Omit<Decision, 'state'>) {
  return asJsonObject({ answers, denial, checks_result, ...terms, resource: undefined, ...content });
}

/** Makes a recorded decision again, under the rulebook and in the circumstances that it names. */
export function replay(decision: Decision, rulebooks: Map<string, Rulebook>): ReplayedDecision {
  const { state, assessment } = decision;
  const { policy_version: version, circumstances, judged_at, round } = assessment;
  const { id: action_id, request, content } = state;
  const about = { action_id, tool: request.tool, round, policy_version: version, recorded: rulingOf(decision) };
  if (!content) return { ...about, result: 'erased', differences: [] };

  const now = Date.parse(judged_at);
  const verdict = judge({ state, content, rulebook: rulebooks.get(version), version, circumstances, now });
  const recorded = fieldsOf(decision);
  const derived = verdict.kind === 'assessed' ? fieldsOf(verdict) : asJsonObject({ needs: verdict.look });
  const differences = Object.keys({ ...recorded, ...derived })
    .map((field) => ({ field, recorded: recorded[field] ?? null, derived: derived[field] ?? null }))
    .filter((pair) => !sameJson(pair.recorded, pair.derived));
  return { ...about, result: differences.length > 0 ? 'different' : 'same', differences };
}
