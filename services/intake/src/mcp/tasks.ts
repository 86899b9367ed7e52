import { isJsonObject, isOpen, Problem } from '@deedgate/contracts';
import { type ActionState, viewOf } from '@deedgate/domain';
import { CLIENT_CAPABILITIES_META_KEY, type JSONRPCRequest } from '@modelcontextprotocol/server';
import { TASKS_EXTENSION_ID, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import type { Caller } from './caller';
import type { Gateway } from './gateway';
import { resultOf } from './results';

const POLL_MS = 2000;

/** The action is the task, so a task is as durable as the log, and every replica knows it. */
const taskOf = (state: ActionState) => ({
  taskId: state.id,
  statusMessage: viewOf(state).message,
  createdAt: state.requestedAt,
  lastUpdatedAt: state.updatedAt,
  ttlMs: null,
  pollIntervalMs: POLL_MS,
});

export function asksForTasks({ params }: JSONRPCRequest): boolean {
  const capabilities = params?._meta?.[CLIENT_CAPABILITIES_META_KEY];
  const extensions = isJsonObject(capabilities) && capabilities.extensions;
  return isJsonObject(extensions) && TASKS_EXTENSION_ID in extensions;
}

export function tasksFor(gateway: Gateway, caller: Caller, conceal: (error: unknown) => never): TasksExtension {
  const unless = (status: number) => (error: unknown) =>
    error instanceof Problem && error.status === status ? undefined : conceal(error);
  const find = (id: string) => gateway.look(caller, id).catch(unless(404));
  return new TasksExtension({
    async create({ context }) {
      return { ...taskOf(await gateway.look(caller, String(context?.['action']))), status: 'working' };
    },
    async get(id) {
      const state = await find(id);
      if (!state) return undefined;
      if (isOpen(state.status)) return { ...taskOf(state), status: 'working' };
      if (state.status === 'cancelled') return { ...taskOf(state), status: 'cancelled' };
      await gateway.beforeDelivery(caller, state).catch(conceal);
      return { ...taskOf(state), status: 'completed', result: resultOf({ state }) };
    },
    // No task asks the client for input: an answer from there would be no independent approval.
    update: async (id) => (await find(id)) !== undefined,
    async cancel(id) {
      if (!(await find(id))) return false;
      // Cancelling is cooperative: where it comes too late, the task goes on to say what happened.
      await gateway.cancel(caller, id).catch(unless(409));
      return true;
    },
  });
}
