import {
  type Action,
  type Boundary,
  isOpen,
  type Json,
  type JsonObject,
  LIMITS,
  onceItWorks,
  routes,
  type Run,
  type RunUpdate,
  SUPPORT_RESULT,
  type SupportResult,
} from '@deedgate/contracts';
import type { z } from 'zod';
import type { RequestOptions, WaitOptions } from './action-client';
import type { AgentClient, NewAction } from './agent-client';
import { callKey, callRef, RunMemory } from './run-memory';

export interface RunOptions {
  /** Any id of the host's, such as that of a conversation. The default is a random one. */
  id?: string;
  /** Whom the agent acts for. This comes from the host's own sign-in, never from the model. */
  user?: string;
  /** To ask below the agent's ceiling. */
  boundary?: Boundary;
  model?: string;
  input?: Json;
}

type Details = Omit<NewAction, 'action_type' | 'payload' | 'user_id' | 'run_id' | 'boundary'>;

export interface EffectOptions extends Details, WaitOptions {
  /** The id that the model gave this tool call, by which `find` knows the action again. */
  callId?: string;
}

const HISTORY_READS_AT_ONCE = 10;

/** One task of an agent for one user. Its reads become the evidence of its effects. */
export class AgentRun {
  readonly id: string;
  readonly boundary: Boundary | undefined;
  readonly #options: RunOptions;
  readonly #memory = new RunMemory();
  readonly #ready = onceItWorks(() => this.#begin());

  constructor(
    readonly agent: AgentClient,
    options: RunOptions,
  ) {
    this.id = options.id ?? `run_${crypto.randomUUID()}`;
    this.boundary = options.boundary;
    this.#options = options;
  }

  /** Calls a read tool, and gives the settled action. */
  async read(tool: string, payload: JsonObject = {}, { signal }: RequestOptions = {}): Promise<Action> {
    await this.#ready();
    return this.#settle(await this.#submit(tool, payload, { signal }), signal);
  }

  /** Records a summary and suggestions, which later effects cite. */
  support(result: z.input<typeof SupportResult>, options?: RequestOptions): Promise<Action> {
    return this.read(SUPPORT_RESULT, { ...result }, options);
  }

  /** Asks for an effect. Returns when it is settled, when it needs a person, or after `wait` seconds. */
  async request(tool: string, payload: JsonObject, { callId, ...options }: EffectOptions = {}): Promise<Action> {
    await this.#ready();
    const { evidence_refs: given = [], input_refs: inputs = [] } = options;
    const cited = [...new Set([...this.#memory.evidence, ...given])];
    const ref = callId === undefined ? undefined : callRef(callId);
    const action = await this.#submit(tool, payload, {
      ...options,
      evidence_refs: cited.length > 0 ? cited : [`run:${this.id}`],
      input_refs: ref ? [...inputs, ref] : inputs,
    });
    if (ref) this.#memory.tie(callKey(ref, tool, payload), action.id);
    return action;
  }

  /** Asks for an effect, and waits for its outcome however long a person takes. */
  async perform(tool: string, payload: JsonObject, options: EffectOptions = {}): Promise<Action> {
    return this.#settle(await this.request(tool, payload, options), options.signal);
  }

  /** The action, as it now stands, that this run made for a tool call. */
  async find(callId: string, tool: string, payload: JsonObject, options?: RequestOptions): Promise<Action | undefined> {
    await this.#ready();
    const id = this.#memory.actionOf(callKey(callRef(callId), tool, payload));
    return id === undefined ? undefined : this.#memory.learn(await this.agent.get(id, options));
  }

  /** Waits for the actions that were open when last seen, and gives their outcomes. */
  async settled(options?: RequestOptions): Promise<Action[]> {
    await this.#ready();
    return Promise.all(this.#memory.open.map(async (id) => this.#memory.learn(await this.agent.settled(id, options))));
  }

  /** Adds to the trace. A field that is given replaces its earlier value. */
  report(update: RunUpdate, { signal }: RequestOptions = {}): Promise<Run> {
    return this.agent.call(routes.updateRun, { id: this.id, body: update, signal, resend: true });
  }

  /** Does the run's work, and reports its answer, or that it threw. */
  async traced<T extends Json | undefined | void>(work: (run: this) => Promise<T>): Promise<T> {
    await this.#ready();
    let answer: T;
    try {
      answer = await work(this);
    } catch (error) {
      // The work's own error matters more than a failure to record it.
      await this.report({ stop_reason: 'error' }).catch(() => undefined);
      throw error;
    }
    await this.report({ final_answer: answer ?? undefined, stop_reason: 'completed' });
    return answer;
  }

  /** Stops the run, and cancels what it has not started. */
  cancel({ signal }: RequestOptions = {}): Promise<Run> {
    return this.agent.call(routes.cancelRun, { id: this.id, signal, resend: true });
  }

  async #begin(): Promise<void> {
    const { id, model, input, user } = this.#options;
    if (id === undefined && model === undefined && input === undefined) return;
    const ids = [...new Set((await this.report({ model, input })).actions)];
    while (ids.length > 0) {
      const actions = await Promise.all(ids.splice(0, HISTORY_READS_AT_ONCE).map((earlier) => this.agent.get(earlier)));
      for (const action of actions) if (user === undefined || action.user_id === user) this.#memory.recall(action);
    }
  }

  async #submit(tool: string, payload: JsonObject, options: Details & WaitOptions): Promise<Action> {
    const { wait = LIMITS.waitSeconds, signal, ...details } = options;
    const { user, boundary } = this.#options;
    const request = { ...details, action_type: tool, payload, user_id: user, run_id: this.id, boundary };
    return this.#memory.learn(await this.agent.submit(request, { wait, signal }));
  }

  async #settle(action: Action, signal: AbortSignal | undefined): Promise<Action> {
    return isOpen(action.status) ? this.#memory.learn(await this.agent.settled(action.id, { signal })) : action;
  }
}
