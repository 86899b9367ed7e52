import {
  type Action,
  ACTION_ID,
  ActionFact,
  actionStream,
  LIMITS,
  type Principal,
  Problem,
  type Recorded,
  type Reference,
  type Reviewer,
} from '@deedgate/contracts';
import {
  type ActionState,
  canStillBeStopped,
  evolve,
  type FactOf,
  fullViewOf,
  maySee,
  maySeeCited,
  nextStep,
  progressOf,
  referenceTo,
  undoIdOf,
  viewOf,
} from '@deedgate/domain';
import { type Draft, LATER } from './draft';
import { fewAtATime } from './few-at-a-time';
import type { Ledger } from './ledger';
import { Runs } from './runs';
import { StreamKind } from './stream-kind';

const ACTION = new StreamKind<ActionState, ActionFact>({ facts: ActionFact, evolve, progress: progressOf });

export const noSuchAction = () => new Problem(404, 'action_not_found', 'There is no such action.');

const STEPS_AHEAD = ['assess', 'read', 'execute'] as const;

/** A service's means to take its step ahead of its message, on an action whose last events are not stored yet. */
export interface Ahead {
  runs: Runs;
  /** Drafts the facts. Nothing may be done about them until `landed` says that they are durable. */
  add(actor: string, facts: ActionFact[]): Promise<{ state: ActionState; landed: Promise<boolean> }>;
}

/** The `action-…` streams. */
export class Actions {
  /**
   * The steps that a service of this process offers to take ahead, so that they share a commit with what led to them.
   * One that adds nothing, or throws, is taken in the usual way when its message comes.
   */
  readonly stepsAhead = new Map<(typeof STEPS_AHEAD)[number], (state: ActionState, ahead: Ahead) => Promise<void>>();

  constructor(private readonly ledger: Ledger) {}

  async load(id: string): Promise<ActionState | undefined> {
    return ACTION_ID.test(id) ? this.ledger.load(ACTION, actionStream(id)) : undefined;
  }

  /** Those of the actions that exist, in the order given. */
  async loadAll(ids: string[]): Promise<ActionState[]> {
    return (await Promise.all(ids.map((id) => this.load(id)))).filter((state) => state !== undefined);
  }

  /** The action, if the caller may see it. One agent cannot tell whether another's action exists. */
  async loadFor(principal: Principal, id: string): Promise<ActionState> {
    const state = await this.load(id);
    if (state && maySee(state, principal)) return state;
    if (!state || principal.kind === 'agent') throw noSuchAction();
    throw new Problem(403, 'not_a_reviewer', 'You hold none of the roles that review this action.');
  }

  async exists(id: string): Promise<boolean> {
    return (await this.ledger.store.readLast(actionStream(id))) !== undefined;
  }

  /** The last undo of an effect, and the id that one after it would have. */
  async latestUndoOf(id: string): Promise<{ state?: ActionState; nextId: string }> {
    let latest: ActionState | undefined;
    for (let attempt = 1; ; attempt++) {
      const state = await this.load(undoIdOf(id, attempt));
      if (!state) return { state: latest, nextId: undoIdOf(id, attempt) };
      latest = state;
    }
  }

  async history(id: string): Promise<Recorded<ActionFact>[]> {
    return ACTION_ID.test(id) ? this.ledger.history(ACTION, actionStream(id)) : [];
  }

  /** Creating the stream is the duplicate check: if the id is taken, this gives the action that has it. */
  async create(
    id: string,
    actor: string,
    request: FactOf<'action.requested'>,
  ): Promise<{ state: ActionState; created: boolean }> {
    let created = false;
    const state = await this.ledger.update(
      ACTION,
      actionStream(id),
      { actor, subject: request.data.subject },
      (existing) => {
        created = !existing;
        return existing ? [] : [request];
      },
      this.carryOn,
    );
    if (!state) throw noSuchAction();
    return { state, created };
  }

  async update(
    id: string,
    actor: string,
    decide: (state: ActionState) => ActionFact[] | Promise<ActionFact[]>,
  ): Promise<ActionState> {
    const state =
      ACTION_ID.test(id) &&
      (await this.ledger.update(
        ACTION,
        actionStream(id),
        { actor },
        (before) => (before ? decide(before) : []),
        this.carryOn,
      ));
    if (!state) throw noSuchAction();
    return state;
  }

  /** Cancels the action unless it is too late. The state that comes back says which. */
  cancel(id: string, actor: string, cause: FactOf<'action.cancelled'>['data']['cause']): Promise<ActionState> {
    return this.update(id, actor, (state) =>
      canStillBeStopped(state) ? [{ type: 'action.cancelled', data: { cause } }] : [],
    );
  }

  /** The action with as much as this caller may know. */
  async viewFor(principal: Principal, state: ActionState, duplicate = false): Promise<Action> {
    if (principal.kind === 'agent') return viewOf(state, duplicate);
    const evidence = await this.evidenceFor(principal, state);
    return Object.assign(fullViewOf(state, evidence), { duplicate });
  }

  /** For lists: evidence is named but not resolved, since each piece can be as large as a tool's result. */
  async listedFor(reviewer: Reviewer, id: string, shown = maySee): Promise<Action | undefined> {
    const state = await this.load(id);
    if (!state || !shown(state, reviewer)) return undefined;
    return fullViewOf(state, state.content?.evidence_refs.map((ref) => ({ ref })) ?? []);
  }

  private readonly carryOn = async (drafted: ActionState, draft: Draft): Promise<void> => {
    let state = drafted;
    const ahead: Ahead = {
      runs: new Runs(this.ledger, draft),
      async add(actor, facts) {
        if (draft.isDoubtful) throw LATER;
        state = (await draft.update(ACTION, actionStream(state.id), { actor }, () => facts)) ?? state;
        return { state, landed: draft.landed() };
      },
    };
    for (const step of STEPS_AHEAD) {
      const take = this.stepsAhead.get(step);
      if (take && nextStep(state)?.step === step) await take(state, ahead).catch(() => undefined);
    }
  };

  private async evidenceFor(principal: Principal, state: ActionState): Promise<Reference[]> {
    const resolve = async (ref: string): Promise<Reference> => {
      const cited = await this.load(ref);
      if (!cited || maySeeCited(cited, state, principal)) return referenceTo(ref, cited);
      return { ref, action_type: cited.request.tool, status: cited.status, withheld: true };
    };
    const evidence: Reference[] = [];
    let room = LIMITS.pageCharacters;
    for await (const reference of fewAtATime(state.content?.evidence_refs ?? [], resolve)) {
      const { payload, result, ...rest } = reference;
      const size = payload ? JSON.stringify([payload, result]).length : 0;
      evidence.push(size <= room ? reference : { ...rest, omitted: true });
      if (size <= room) room -= size;
    }
    return evidence;
  }
}
