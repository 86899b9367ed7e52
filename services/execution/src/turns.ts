import { timestamp, TurnFact } from '@deedgate/contracts';
import type { ActionState, FactOf } from '@deedgate/domain';
import { lastEventKind } from '@deedgate/ledger';
import { ACTOR, type Workbench } from './workbench';

const RESOURCE = lastEventKind(TurnFact);

type Hold = FactOf<'effect.held'>['data'];

/** Why a turn is not over, if it is not. A holder that has let its time run out without starting is evicted. */
async function holdBy(bench: Workbench, turn: TurnFact['data'], contender: string): Promise<Hold | undefined> {
  const holder = await bench.runtime.actions.load(turn.action);
  if (holder?.status === 'executing' || holder?.status === 'unknown') return { by: holder.id };
  if (holder?.revision !== turn.revision) return undefined;
  if (bench.runtime.now() < Date.parse(turn.until)) return { by: holder.id, until: turn.until };
  await bench.commit(holder, [{ type: 'turn.evicted', data: { by: contender } }]);
  return holdBy(bench, turn, contender);
}

/** Takes the resource's turn for the action at its present revision, or says what it must wait behind. */
export async function takeTurn(
  bench: Workbench,
  state: ActionState,
  resource: string,
  lastingMs: number,
): Promise<Hold | undefined> {
  let hold: Hold | undefined;
  await bench.runtime.ledger.update(RESOURCE, `resource-${resource}`, { actor: ACTOR }, async (last) => {
    const own = last?.data.action === state.id;
    // A slow replica must not overwrite a later turn of the same action with one that is already over.
    if (own && last.data.revision > state.revision) return [];
    hold = last && !own ? await holdBy(bench, last.data, state.id) : undefined;
    const until = timestamp(bench.runtime.now() + lastingMs);
    return hold ? [] : [{ type: 'turn.taken', data: { action: state.id, revision: state.revision, until } }];
  });
  return hold;
}
