import type { Compensation, CompensationState } from '@deedgate/contracts';
import { type ActionState, termsOf } from '@deedgate/domain';
import type { ActionRow } from '../trail/action-row';

function detailOf(state: CompensationState, effect: ActionState, undo: ActionState | undefined): string {
  const plan = effect.assessed?.undo;
  switch (state) {
    case 'undoable':
      if (!plan) return 'An undo was prepared.';
      return 'manual' in plan ? `A person can undo it: ${plan.manual}` : `It can be undone with ${plan.tool}.`;
    case 'undoing':
      return `Its undo is ${undo?.status.replace('_', ' ') ?? 'under way'}.`;
    case 'undone':
      return `It was undone by ${effect.undoneBy ?? 'its undo'}.`;
    case 'undo_failed':
      return `Its undo ${undo?.status === 'denied' ? 'was denied' : 'failed'}: ${undo?.assessed?.message ?? undo?.report?.error ?? 'no cause is on record.'}`;
    case 'not_undoable':
      return effect.content
        ? 'No undo was prepared: it is irreversible.'
        : 'It cannot be undone: its user was erased, and any prepared undo with them.';
  }
}

export function compensationOf(
  row: ActionRow,
  effect: ActionState,
  undo: ActionState | undefined,
): Compensation | undefined {
  if (!row.compensation) return undefined;
  return {
    action_id: row.id,
    tool: row.tool,
    agent: row.agent,
    executed_at: effect.effect?.executed_at ?? effect.updatedAt,
    reversibility: termsOf(effect)?.reversibility ?? 'irreversible',
    state: row.compensation,
    detail: detailOf(row.compensation, effect, undo),
    undo_action_id: row.undo_action ?? undefined,
  };
}
