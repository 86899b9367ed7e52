import { type EffectRecord, timestamp } from '@deedgate/contracts';
import { hash } from 'node:crypto';
import { type ActionState, type FactOf, termsOf } from './action-state';

/** The id of an effect's undo. It is known ahead, so the EffectRecord can name it. A failed undo is followed by the next `attempt`. */
export const undoIdOf = (effectActionId: string, attempt = 1) =>
  `act_${hash('sha256', `undo ${attempt} ${effectActionId}`).slice(0, 32)}`;

type EffectFact = FactOf<'effect.recorded'>;

export function effectFact(
  state: ActionState,
  result: EffectRecord['result'],
  now: number,
  report: EffectFact['secret'],
  settledBy?: string,
): EffectFact {
  const undoId = result !== 'failed' && state.assessed?.undo ? undoIdOf(state.id) : undefined;
  const resource = state.assessment?.resource;
  const reversible = termsOf(state)?.reversibility === 'reversible';
  const data = {
    effect_id: `eff_${state.id.slice('act_'.length)}`,
    request_id: state.id,
    idempotency_key: state.effectRequest?.idempotency_key ?? state.id,
    effect_type: state.request.tool,
    executed_at: state.effect?.executed_at ?? timestamp(now),
    executed_by: state.request.undoes?.manual && settledBy ? settledBy : 'deedgate',
    review_id: state.effectRequest?.review_id ?? state.counted.at(-1)?.review_id ?? '',
    result,
    settled_by: settledBy,
    rollback_ref: reversible ? undoId : undefined,
    compensation_ref: reversible ? undefined : undoId,
    concerns: resource === undefined ? [state.request.subject] : [state.request.subject, resource],
    policy_version: state.assessment?.policy_version ?? '',
  };
  return { type: 'effect.recorded', data, secret: report };
}
