import type { Gap, Look } from '@deedgate/contracts';
import { type ActionState, sameJson } from '@deedgate/domain';
import { type Hearing, judge, observationOf, scopeFor, type Verdict } from '@deedgate/rules';

export type Assessed = Extract<Verdict, { kind: 'assessed' }> & { wasRead?: boolean };

/** The recorded observation serves any look that makes the same read, if it kept the reply or reads it the same way. */
function observedBy(look: Look, { state, now }: Hearing): ActionState | undefined {
  const { look: made, observed } = state;
  if (!made || !observed || made.tool !== look.tool || !sameJson(made.args, look.args)) return undefined;
  if (made.missing_when === look.missing_when) return { ...state, look };
  const before = observed.observation?.before ?? null;
  if (before === null) return undefined;
  const observation = observationOf(look, before, false, scopeFor(state, now));
  return { ...state, look, observed: { ok: observation !== undefined, observation } };
}

/** Takes policy's steps with what the log holds in place of the tools. `last` is how the action really ended. */
export function rehear(hearing: Hearing, last: ActionState): Assessed | Gap {
  const verdict = judge(hearing);
  const { state } = hearing;
  if (verdict.kind === 'observe') {
    const observed = observedBy(verdict.look, hearing);
    return observed ? rehear({ ...hearing, state: observed }, last) : 'missing_observation';
  }
  if (state.read) return { ...verdict, wasRead: true };
  if (!verdict.assessment.checks_result || state.request.dry_run) return verdict;
  if (!last.read) return 'missing_result';
  if (last.report?.result === undefined) return verdict;
  return rehear({ ...hearing, state: { ...state, read: last.read, report: last.report } }, last);
}
