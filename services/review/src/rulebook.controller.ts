import { Call, type CallOf, Serves } from '@deedgate/auth';
import { directoryOf, problemsOf } from '@deedgate/config';
import {
  actorOf,
  type AffectedAction,
  invalidFields,
  type Rulebook,
  type RulebookChange,
  rulebookRoutes,
} from '@deedgate/contracts';
import { versionOf } from '@deedgate/ledger';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { impactOn } from './rulebook-impact';

const LISTED = 1000;
const BATCH = 100;

@Controller()
export class RulebookController {
  private readonly index;

  constructor(private readonly runtime: Runtime) {
    this.index = runtime.useOpenActions();
  }

  @Serves(rulebookRoutes.applyRulebook)
  async apply(
    @Call() { principal, body: { rulebook, dry_run } }: CallOf<typeof rulebookRoutes.applyRulebook>,
  ): Promise<RulebookChange> {
    const { control, config } = this.runtime;
    const problems = problemsOf(rulebook, directoryOf(config));
    if (problems.length > 0) throw invalidFields(problems.map((message) => ({ field: 'rulebook', message })));

    const versions = { previous_version: (await control.current()).version, policy_version: versionOf(rulebook) };
    const impact = await this.impactOf(rulebook);
    if (!dry_run) await control.apply(actorOf(principal), rulebook);
    return { applied: !dry_run && versions.previous_version !== versions.policy_version, ...versions, ...impact };
  }

  private async impactOf(rulebook: Rulebook) {
    await this.index.caughtUp();
    const ids = this.index.inStatus(['awaiting_review', 'awaiting_release', 'approved']);
    const affected: AffectedAction[] = [];
    let count = 0;
    for (let first = 0; first < ids.length; first += BATCH) {
      for (const state of await this.runtime.actions.loadAll(ids.slice(first, first + BATCH))) {
        const impact = impactOn(state, rulebook, this.runtime.now());
        if (impact && count++ < LISTED) affected.push(impact);
      }
      await nextTurn();
    }
    return { waiting: ids.length, affected_count: count, affected };
  }
}
