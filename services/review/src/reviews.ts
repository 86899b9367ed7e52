import {
  actorOf,
  type Decision,
  type Edit,
  invalidFields,
  type Person,
  type Resolution,
  type Reviewer,
} from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import { rulesFor } from '@deedgate/rules';
import { Runtime, Sweep } from '@deedgate/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { decide, edit, onTimer, release, resolve, type Ruling } from './decisions';

/** Every decision, by whichever door it comes. Each throws a Problem if it is refused. */
@Injectable()
export class Reviews implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly sweep;

  constructor(private readonly runtime: Runtime) {
    this.sweep = new Sweep(runtime, 'review', (id) => this.advance(id));
  }

  onApplicationBootstrap(): void {
    this.sweep.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.sweep.stopped();
  }

  advance(id: string): Promise<ActionState> {
    return this.runtime.actions.update(id, 'review', (state) => onTimer(state, this.runtime.now()));
  }

  decide(reviewer: Reviewer, id: string, decision: Decision): Promise<ActionState> {
    return this.rule(reviewer, id, (state, now) => decide(state, reviewer, decision, now));
  }

  release(person: Person, id: string, digest: string): Promise<ActionState> {
    return this.rule(person, id, (state, now) => release(state, person, digest, now));
  }

  async edit(person: Person, id: string, change: Edit): Promise<ActionState> {
    const { rulebook } = await this.runtime.control.current();
    return this.rule(person, id, (state, now) => {
      const ruling = edit(state, person, change, now);
      // Policy would deny it, and a reviewer's typo would then have ended the request.
      const fault =
        !ruling.refusal && rulesFor(rulebook, state.request.agent, state.request.tool)?.checkPayload(change.payload);
      return fault ? { facts: [], refusal: invalidFields([{ field: 'payload', message: fault }]) } : ruling;
    });
  }

  resolve(person: Person, id: string, resolution: Resolution): Promise<ActionState> {
    return this.rule(person, id, (state, now) => resolve(state, person, resolution, now));
  }

  private async rule(
    reviewer: Reviewer,
    id: string,
    ruleOn: (state: ActionState, now: number) => Ruling,
  ): Promise<ActionState> {
    let ruling: Ruling | undefined;
    const state = await this.runtime.actions.update(
      id,
      actorOf(reviewer),
      (before) => (ruling = ruleOn(before, this.runtime.now())).facts,
    );
    if (ruling?.refusal) throw ruling.refusal;
    return state;
  }
}
