import { loadConfig } from '@deedgate/config';
import { type AffectedAction, type RulebookChange, rulebookRoutes } from '@deedgate/contracts';
import { connect } from '../client';
import { atTerminal, confirm, print } from '../terminal';
import { asJson, table } from '../terminal-text';
import type { ApplyOptions } from './config';

function describe({ change, denial, roles = [], voided_reviews }: AffectedAction): string {
  const what = {
    denied: `is denied: ${denial?.message}`,
    runs_without_review: 'RUNS WITHOUT REVIEW',
    needs_new_review: `needs approval afresh, by ${roles.join(' and ')}`,
    observed_again: 'is observed and assessed again',
  }[change];
  return voided_reviews > 0 ? `${what} (approvals void: ${voided_reviews})` : what;
}

function reportImpact({ waiting, affected, affected_count }: RulebookChange): void {
  print(`Waiting actions: ${waiting}. Affected: ${affected_count}.`);
  if (affected.length > 0) print(table(affected.map((each) => [each.action_id, each.action_type, describe(each)])));
  if (affected_count > affected.length) print(`… and ${affected_count - affected.length} more.`);
}

function outcomeOf({ applied, policy_version, previous_version }: RulebookChange): string {
  if (policy_version === previous_version) return `Rulebook ${policy_version} is in force already.`;
  return `Rulebook ${policy_version} ${applied ? 'has replaced' : 'would replace'} ${previous_version}.`;
}

/** Only the rulebook leaves this machine: the file's identities and connectors are not sent. */
export async function apply(file: string, { dryRun = false, json, yes }: ApplyOptions): Promise<void> {
  const { rulebook } = loadConfig(file, { env: process.env, services: [] });
  const gate = connect();
  const send = (dry_run: boolean) => gate.call(rulebookRoutes.applyRulebook, { body: { rulebook, dry_run } });

  const asks = atTerminal() && !dryRun && !yes && !json;
  if (asks) {
    reportImpact(await send(true));
    await confirm('Put this rulebook in force?');
  }
  const change = await send(dryRun);
  if (json) return print(asJson(change));
  if (!asks) reportImpact(change);
  print(outcomeOf(change));
}
