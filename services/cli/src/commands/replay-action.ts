import { evaluationRoutes, type Replay, type ReplayedDecision } from '@deedgate/contracts';
import { connect } from '../client';
import { print } from '../terminal';
import { asJson, oneLine, table } from '../terminal-text';
import type { ReplayOptions } from './evaluate';
import { rulingText } from './ruling-text';

function show({ decisions }: Replay): void {
  const rows = decisions.map((one) => [one.result, one.action_id, one.tool, rulingText(one.recorded)]);
  print(table([['REPLAY', 'ACTION', 'TOOL', 'RECORDED'], ...rows]));
  for (const { action_id, round, differences } of decisions) {
    for (const { field, recorded, derived } of differences) {
      print(`\n${action_id}, round ${round}: ${field}`);
      print(oneLine(`  recorded ${JSON.stringify(recorded)}`));
      print(oneLine(`  derived  ${JSON.stringify(derived)}`));
    }
  }
  const count = (result: ReplayedDecision['result']) => decisions.filter((one) => one.result === result).length;
  print(
    `\nDecisions: ${decisions.length}. Same: ${count('same')}, different: ${count('different')}, erased: ${count('erased')}.`,
  );
}

export async function replay(run: string, { agent, json }: ReplayOptions): Promise<void> {
  const report = await connect().call(evaluationRoutes.replayRun, { id: run, query: { agent } });
  if (json) print(asJson(report));
  else show(report);
  if (report.decisions.some(({ result }) => result === 'different')) process.exitCode = 1;
}
