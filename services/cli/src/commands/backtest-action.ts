import { loadConfig } from '@deedgate/config';
import {
  BacktestLine,
  Change,
  evaluationRoutes,
  type Finding,
  type Gap,
  jsonIn,
  type Tally,
} from '@deedgate/contracts';
import { linesOf } from '@deedgate/log-proof';
import { once } from 'node:events';
import { connect } from '../client';
import { oneLine, table } from '../terminal-text';
import { bodyOf } from './audit-download';
import type { BacktestOptions } from './evaluate';
import { rulingText } from './ruling-text';

const CHANGES: Record<Change, string> = {
  newly_allowed: 'newly allowed',
  newly_denied: 'newly denied',
  newly_needs_person: 'newly to a person',
  other_reviewers: 'other reviewers',
  cannot_tell: 'cannot tell',
};
const GAPS: Record<Gap, string> = {
  erased: 'the user was erased',
  missing_observation: 'the new rules need a look at the resource that was never made',
  missing_result: 'the new rules check the result of a read that never ran',
  uncertain_total: 'a limit may have been filled by actions that cannot be told',
};

function findingText({ change, action_id, requested_at, agent, tool, was, would, gap }: Finding): string {
  const now = would ? `now ${rulingText(would)}` : gap && GAPS[gap];
  const heading = `${CHANGES[change].padEnd(18)} ${action_id}  ${requested_at}  ${agent}  ${tool}`;
  return `${oneLine(heading)}\n${' '.repeat(19)}${oneLine(`was: ${rulingText(was)}; ${now}`)}`;
}

function tallyText({ actions, changes }: Tally): string {
  const unchanged = Object.values(changes).reduce((left, count) => left - count, actions);
  const rows = Change.options.map((change) => [CHANGES[change], String(changes[change])]);
  return `\n${table([['actions', String(actions)], ['unchanged', String(unchanged)], ...rows])}`;
}

export async function backtest(file: string, { since, json }: BacktestOptions): Promise<void> {
  const { rulebook } = loadConfig(file, { env: {}, services: [] });
  const response = await connect().stream(evaluationRoutes.backtest, { body: rulebook, query: { since } });
  let done = false;
  for await (const lines of linesOf(bodyOf(response))) {
    for (const { bytes } of lines) {
      const line = BacktestLine.parse(jsonIn(bytes.toString()));
      done = line.type === 'tally' && line.done;
      if (line.type === 'tally' && !done) continue;
      const text = json ? JSON.stringify(line) : line.type === 'tally' ? tallyText(line) : findingText(line);
      if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
    }
  }
  if (!done) throw new Error('The gate stopped before the end of its history, so this list is incomplete');
}
