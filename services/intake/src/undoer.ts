import {
  actorOf,
  type Agent,
  answersTo,
  type JsonObject,
  type Person,
  Problem,
  type UndoPlan,
} from '@deedgate/contracts';
import { type ActionState, type FactOf, reviewerRoles, stewardRole, termsOf } from '@deedgate/domain';
import { argumentsOf, RuleError, scopeFor } from '@deedgate/rules';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import type { Submitted } from './intake';

const MANUAL_UNDO = 'manual_undo';

/** Why an action has nothing to undo, or no way to undo it. */
export function whyNotUndoable(state: ActionState): string | undefined {
  if (state.request.kind !== 'effect' || state.request.undoes)
    return 'Only an effect that an agent asked for can be undone.';
  if (state.status !== 'succeeded')
    return `This action is ${state.status}. Only an effect that succeeded can be undone.`;
  if (!state.content) return 'Its user has been erased, and the undo with them.';
  return state.assessed?.undo ? undefined : 'This effect is irreversible.';
}

function payloadOf(plan: UndoPlan, effect: ActionState, now: number): JsonObject {
  if ('manual' in plan) return { instructions: plan.manual };
  try {
    // A lookup's reply is another tool's, in which the same field may name something else.
    const result = effect.effect?.settled_by === 'lookup' ? null : (effect.report?.result ?? null);
    const scope = scopeFor(effect, now).with({ result, is_error: false });
    return { ...plan.args, ...argumentsOf(plan.from_result ?? {}, scope, 'undo') };
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    throw new Problem(
      409,
      'not_undoable',
      "The undo needs the effect's result, which is not on record in the form that it expects.",
    );
  }
}

/** Whoever was barred from approving an effect, as the person acted for, cannot overturn it either. */
function ownUserMayUndo(effect: ActionState): boolean {
  const requirements = termsOf(effect)?.requirements;
  return requirements !== undefined && (requirements.own_user || requirements.seats.length === 0);
}

function undoRequest(
  effect: ActionState,
  plan: UndoPlan,
  by: { role: string; commanded_by?: string },
  now: number,
): FactOf<'action.requested'> {
  const { resource, look } = effect.assessed ?? {};
  const isRollback = termsOf(effect)?.reversibility === 'reversible';
  return {
    type: 'action.requested',
    data: {
      agent: effect.request.agent,
      boundary: 'effect-bearing',
      ceiling: 'effect-bearing',
      tool: 'manual' in plan ? MANUAL_UNDO : plan.tool,
      kind: 'effect',
      subject: effect.request.subject,
      undoes: { action: effect.id, ...by, manual: 'manual' in plan, own_user: ownUserMayUndo(effect) },
    },
    secret: {
      user_id: effect.content?.user_id ?? '',
      payload: payloadOf(plan, effect, now),
      evidence_refs: [effect.id],
      input_refs: effect.content?.input_refs ?? [],
      expects:
        isRollback && look && resource !== undefined ? { resource, look, watched: effect.report?.after } : undefined,
    },
  };
}

/** Turns an effect's undo plan into an action of its own. */
@Injectable()
export class Undoer {
  constructor(private readonly runtime: Runtime) {}

  /** A person's command is also their approval. An undo that an agent asks for waits for one. */
  async undo(principal: Agent | Person, id: string): Promise<Submitted> {
    const { actions, now } = this.runtime;
    const effect = await actions.loadFor(principal, id);
    const role = principal.kind === 'agent' ? reviewerRoles(effect)[0] : stewardRole(effect, principal);
    if (!role && principal.kind === 'person')
      throw new Problem(403, 'wrong_role', "Only the action's reviewers and operators may undo it.");
    if (principal.kind === 'person' && answersTo(principal, effect.content?.user_id) && !ownUserMayUndo(effect))
      throw new Problem(403, 'own_action', 'This action was on your own behalf, so someone else must undo it.');

    const earlier = await actions.latestUndoOf(id);
    if (earlier.state && !cameToNothing(earlier.state)) return { state: earlier.state, duplicate: true };
    const plan = effect.assessed?.undo;
    const obstacle = whyNotUndoable(effect);
    if (obstacle || !plan || !role) throw new Problem(409, 'not_undoable', obstacle ?? 'This effect is irreversible.');

    const by = { role, commanded_by: principal.kind === 'person' ? principal.id : undefined };
    const { state, created } = await actions.create(
      earlier.nextId,
      actorOf(principal),
      undoRequest(effect, plan, by, now()),
    );
    return { state, duplicate: !created };
  }
}

const cameToNothing = ({ status }: ActionState) =>
  ['denied', 'failed', 'rejected', 'expired', 'cancelled'].includes(status);
