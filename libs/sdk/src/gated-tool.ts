import {
  type Action,
  isJsonObject,
  isOpen,
  type Json,
  type JsonObject,
  REASON_ARGUMENT,
  type ToolListing,
} from '@deedgate/contracts';
import type { AgentRun } from './agent-run';
import { GateError } from './gate-error';

export interface ToolOptions {
  /** Seconds to wait for an effect that needs no person, as during a halt, before pausing for it too. */
  patience?: number;
}

/** What a model is told of its call. The tool's own reply stays under `result`, so it cannot pass for the gate's word. */
export type Outcome = {
  status: Action['status'] | 'refused';
  message: string;
  action_id?: string;
  /** The arguments that ran, where a reviewer changed them. */
  payload?: JsonObject;
  result?: Json;
};

/** An action, or the gate's refusal to take arguments in at all, which the model can mend. */
export type Answer = Action | { status: 'refused'; message: string };

export const waits = (answer: Answer): answer is Action => answer.status !== 'refused' && isOpen(answer.status);

/** Whether the answer is no, as against a yes that then went well or badly. */
export const turnedDown = ({ status }: Answer) =>
  ['refused', 'denied', 'rejected', 'expired', 'cancelled'].includes(status);

const REASON_SCHEMA = {
  type: 'string',
  description:
    'Why this is the right thing to do, in a sentence or two, for the person who may review it. Always give it.',
};

export function outcomeOf(answer: Answer): Outcome {
  if (answer.status === 'refused') return answer;
  const { id, status, message, denial, original_payload, payload, result } = answer;
  return {
    status,
    message: denial?.code === 'reason_required' ? `${message} Give it in the argument ${REASON_ARGUMENT}.` : message,
    action_id: id,
    ...(original_payload && { payload }),
    ...(result !== undefined && { result }),
  };
}

function refusalOf(error: unknown): Answer {
  if (!(error instanceof GateError) || (error.status !== 400 && error.status !== 413)) throw error;
  return { status: 'refused', message: `Nothing was done. ${error.message}` };
}

const NOT_AN_OBJECT = { status: 'refused', message: 'Nothing was done. The arguments must be a JSON object.' } as const;

/** One of the gate's tools, bound to a run. Each framework's adapter is a thin layer on this. */
export class GatedTool {
  readonly description: string;
  readonly schema: JsonObject;
  readonly hasEffect: boolean;
  readonly #run: AgentRun;
  readonly #tool: string;
  readonly #patience: number;

  constructor(
    /** The name that the model sees. */
    readonly name: string,
    run: AgentRun,
    listing: ToolListing,
    { patience = 20 }: ToolOptions,
  ) {
    const { input } = listing;
    const properties = isJsonObject(input.properties) ? input.properties : {};
    this.hasEffect = listing.kind === 'effect';
    this.description = listing.description ?? listing.name;
    this.schema = {
      ...input,
      type: 'object',
      properties: this.hasEffect ? { ...properties, [REASON_ARGUMENT]: REASON_SCHEMA } : properties,
    };
    this.#run = run;
    this.#tool = listing.name;
    this.#patience = patience;
  }

  /** Makes a new call. Only an effect comes back open. */
  async start(callId: string | undefined, input: unknown, signal?: AbortSignal): Promise<Answer> {
    if (!isJsonObject(input)) return NOT_AN_OBJECT;
    if (!this.hasEffect) return this.#run.read(this.#tool, input, { signal }).catch(refusalOf);
    const { [REASON_ARGUMENT]: given, ...payload } = input;
    const reason = typeof given === 'string' && given.trim() ? given : undefined;
    return this.#run.request(this.#tool, payload, { callId, reason, wait: this.#patience, signal }).catch(refusalOf);
  }

  /**
   * Takes up a call that may have been made before. Sending it again would not do: once it has expired, or other
   * effects have followed it, the gate takes the same call for a new one.
   */
  async resume(callId: string | undefined, input: unknown, signal?: AbortSignal): Promise<Answer> {
    return (await this.earlier(callId, input, signal)) ?? this.start(callId, input, signal);
  }

  async earlier(callId: string | undefined, input: unknown, signal?: AbortSignal): Promise<Action | undefined> {
    if (!this.hasEffect || callId === undefined || !isJsonObject(input)) return undefined;
    const payload = { ...input };
    delete payload[REASON_ARGUMENT];
    return this.#run.find(callId, this.#tool, payload, { signal });
  }

  async settle(answer: Answer, signal?: AbortSignal): Promise<Answer> {
    return waits(answer) ? this.#run.agent.settled(answer.id, { signal }) : answer;
  }
}

/** The gate allows names that model providers do not. These suit all three frameworks. */
const nameForModels = (name: string) => name.replace(/\W/g, '_').slice(0, 64);

/** The run's tools, by the name that the model sees. */
export async function toolsOf(run: AgentRun, options: ToolOptions = {}): Promise<Map<string, GatedTool>> {
  const tools = new Map<string, GatedTool>();
  for (const listing of await run.agent.tools()) {
    const name = nameForModels(listing.name);
    if (tools.has(name))
      throw new Error(`Two of the gate's tools would both be "${name}" to a model; rename ${listing.name}`);
    tools.set(name, new GatedTool(name, run, listing, options));
  }
  return tools;
}

/**
 * For frameworks that ask "does this need approval?" and only then run a tool. The gate is called at the question,
 * since only it knows, and what it said is handed to the run that follows. An error is handed on too, since there the
 * framework tells the model of it.
 */
export class Handover {
  readonly #answers = new Map<string | undefined, Promise<Answer>>();

  async mustPause(callId: string | undefined, answer: Promise<Answer>): Promise<boolean> {
    const pause = await answer.then(waits, () => false);
    if (pause) this.#answers.delete(callId);
    else this.#answers.set(callId, answer);
    return pause;
  }

  take(callId: string | undefined): Promise<Answer> | undefined {
    const answer = this.#answers.get(callId);
    this.#answers.delete(callId);
    return answer;
  }
}
