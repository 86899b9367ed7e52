import { type Action, isOpen, type Principal } from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import type { Runtime } from './runtime';
import { isSettledOrAwaitsPerson } from './watcher';

interface Asker {
  principal: Principal;
  query: { wait: number };
  reply: { code(status: number): unknown };
}

/** The reply of a route that carries an action: after `?wait`, as this caller may see it, and 202 while it is open. */
export async function answer(
  { watcher, actions }: Runtime,
  { principal, query, reply }: Asker,
  known: ActionState,
  { duplicate = false, until = isSettledOrAwaitsPerson } = {},
): Promise<Action> {
  const state = await watcher.wait(known, query.wait, until);
  if (isOpen(state.status)) reply.code(202);
  return actions.viewFor(principal, state, duplicate);
}
