import { directoryOf } from '@deedgate/config';
import {
  ACTION_ID_PREFIX,
  type ActionKind,
  type ActionRequest,
  actorOf,
  type Agent,
  invalidFields,
  type Person,
  Problem,
  type Tool,
} from '@deedgate/contracts';
import { type ActionState, canonicalJson, type FactOf, kindOf, sameJson, toolIn } from '@deedgate/domain';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { Backlog } from './backlog';
import { LastSuccesses } from './last-successes';
import { classifyRepeat, latestGeneration } from './repeats';

type Requested = Required<FactOf<'action.requested'>>;

export interface Submitted {
  state: ActionState;
  duplicate: boolean;
}

/** The action that a request is, or is to become. */
export interface Placement {
  id: string;
  repeats?: string;
}

/** What makes two requests under one key the same. A retry may word its reason, or gather its evidence, anew. */
function sameContent(earlier: ActionState, { data, secret }: Requested): boolean {
  const { request, content } = earlier;
  const sameAsk = request.tool === data.tool && request.subject === data.subject && request.boundary === data.boundary;
  // An erased payload cannot be compared. The key is still spent.
  const samePayload = !content || sameJson(earlier.originalPayload ?? content.payload, secret.payload);
  return sameAsk && samePayload && request.required_reviewer_role === data.required_reviewer_role;
}

@Injectable()
export class Intake {
  private readonly successes;
  private readonly backlog;

  constructor(private readonly runtime: Runtime) {
    this.backlog = new Backlog(runtime);
    this.successes = new LastSuccesses(runtime.projections);
  }

  /**
   * The one way in, for HTTP, MCP and Kafka. `pin` is for a door that may deliver one message twice: it keeps the
   * first placement of that message, and gives that back ever after.
   */
  async submit(
    agent: Agent,
    request: ActionRequest,
    pin?: (placement: Placement) => Promise<Placement>,
  ): Promise<Submitted> {
    const { actions, control } = this.runtime;
    this.backlog.checkRoom();
    const tool = toolIn((await control.current()).rulebook, request.action_type);
    const fact = this.factOf(agent, request, kindOf(request.action_type, tool));
    const keyed = fact.data.kind !== 'read' && !request.dry_run && request.idempotency_key !== undefined;

    const found = keyed
      ? { id: this.idOf('key', agent.id, request.idempotency_key ?? '') }
      : await this.placeWithoutKey(fact, tool);
    const { id, repeats } = pin ? await pin(found) : found;
    fact.data.repeats = repeats;
    const { state, created } = await actions.create(id, actorOf(agent), fact);
    if (keyed && !created && !sameContent(state, fact)) {
      throw new Problem(
        409,
        'idempotency_key_reused',
        `This idempotency_key was used for other content, in ${id}. Use a new key.`,
      );
    }
    return { state, duplicate: !created };
  }

  async cancel(principal: Agent | Person, id: string): Promise<ActionState> {
    const { actions } = this.runtime;
    const { request } = await actions.loadFor(principal, id);
    if (principal.kind === 'agent' && request.undoes?.commanded_by)
      throw new Problem(403, 'forbidden', "An agent cannot cancel a person's undo.");
    const state = await actions.cancel(id, actorOf(principal), 'request');
    if (state.status !== 'cancelled')
      throw new Problem(409, 'too_late', `This action is ${state.status}, and can no longer be cancelled.`);
    return state;
  }

  private factOf(agent: Agent, request: ActionRequest, kind: ActionKind): Requested {
    const { names, config } = this.runtime;
    const {
      payload,
      evidence_refs,
      input_refs,
      reason,
      run_id,
      idempotency_key,
      required_reviewer_role: role,
    } = request;
    if (role !== undefined && !directoryOf(config).roles.get(role)?.people) {
      throw invalidFields([{ field: 'required_reviewer_role', message: 'is not a role that any person holds' }]);
    }
    const user_id = request.user_id ?? agent.user ?? '';
    return {
      type: 'action.requested',
      data: {
        agent: agent.id,
        boundary: request.boundary ?? agent.boundary,
        ceiling: agent.boundary,
        tool: request.action_type,
        kind,
        subject: names.subject(user_id),
        run: run_id === undefined ? undefined : names.run(agent.id, run_id),
        dry_run: request.dry_run || undefined,
        required_reviewer_role: role,
      },
      secret: { user_id, payload, evidence_refs, input_refs, reason, run_id, idempotency_key },
    };
  }

  private async placeWithoutKey({ data, secret }: Requested, tool: Tool | undefined): Promise<Placement> {
    if (data.kind !== 'effect' || data.dry_run) return { id: ACTION_ID_PREFIX + randomUUID().replaceAll('-', '') };
    const { actions, names, now } = this.runtime;
    const call = names.hash('call', data.agent, secret.user_id, data.tool, canonicalJson(secret.payload));
    const idAt = (generation: number) => this.idOf('generation', call, generation);

    const latest = await latestGeneration((generation) => actions.exists(idAt(generation)));
    const earlier = latest === 0 ? undefined : await actions.load(idAt(latest));
    const repeat = earlier ? classifyRepeat(earlier, tool?.repeatable === true, now()) : 'new';
    if (!earlier || repeat === 'new') return { id: idAt(latest + 1), repeats: await this.lookAlikeBehind(earlier) };
    const meantAgain = repeat === 'depends' && (await this.successes.anySince(earlier));
    return meantAgain ? { id: idAt(latest + 1), repeats: earlier.id } : { id: earlier.id };
  }

  /** A look-alike that never ran passes its mark on, or cancelling it and asking again would get round the person. */
  private async lookAlikeBehind(earlier: ActionState | undefined): Promise<string | undefined> {
    const original =
      earlier?.request.repeats &&
      earlier.effect?.result !== 'succeeded' &&
      (await this.runtime.actions.load(earlier.request.repeats));
    return original && classifyRepeat(original, false, this.runtime.now()) === 'depends' ? original.id : undefined;
  }

  private idOf(purpose: string, ...parts: (string | number)[]): string {
    return ACTION_ID_PREFIX + this.runtime.names.hash(purpose, ...parts);
  }
}
