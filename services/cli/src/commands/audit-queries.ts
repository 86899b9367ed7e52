import {
  auditRoutes as routes,
  CompensationQuery,
  type Explanation,
  HealthQuery,
  LabelRequest,
  type ReviewFigures,
  RunListQuery,
  TrailFilter,
  TrailQuery,
  validate,
} from '@deedgate/contracts';
import { connect } from '../client';
import { print } from '../terminal';
import { asJson, type Field, fields, oneLine, table } from '../terminal-text';
import type { AsJson, Given } from './audit';
import { save } from './audit-download';

function printTable(head: string[], rows: string[][], next: string | null = null): void {
  print(rows.length > 0 ? table([head, ...rows]) : 'None.');
  if (next) print('There are more: narrow the search, or raise --limit.');
}

export async function search({ csv, jsonl, limit, ...filter }: Given): Promise<void> {
  if (csv && jsonl) throw new Error('Choose --csv or --jsonl, not both');
  if (csv || jsonl) {
    const route = csv ? routes.downloadTrailCsv : routes.downloadTrailJsonl;
    return save(await connect().stream(route, { query: validate(TrailFilter, filter) }));
  }
  const { items, next } = await connect().call(routes.searchTrail, {
    query: validate(TrailQuery, { ...filter, limit }),
  });
  const rows = items.map((action) => [
    action.id,
    action.requested_at,
    action.status,
    action.requested_by,
    action.erased ? '(erased)' : action.user_id,
    action.action_type,
    action.summary ?? action.resource ?? '',
  ]);
  printTable(['ID', 'REQUESTED', 'STATUS', 'AGENT', 'USER', 'TOOL', 'SUMMARY'], rows, next);
}

const storyText = ({ action, story }: Explanation) =>
  fields([['action', action.id], ...story.map(({ topic, lines }): Field => [topic, lines.map(oneLine).join('\n')])]);

export async function explain(id: string, { json }: AsJson): Promise<void> {
  // An effect's id is its action's, under another prefix.
  const explanation = await connect().call(routes.explain, { id: id.replace(/^eff_/, 'act_') });
  print(json ? asJson(explanation) : storyText(explanation));
}

export async function compensation({ json, ...query }: Given): Promise<void> {
  const page = await connect().call(routes.listCompensation, { query: validate(CompensationQuery, query) });
  if (json) return print(asJson(page));
  const rows = page.items.map((item) => [item.action_id, item.executed_at, item.tool, item.state, item.detail]);
  printTable(['ID', 'EXECUTED', 'TOOL', 'STATE', 'DETAIL'], rows, page.next);
}

export async function runs({ json, ...query }: Given): Promise<void> {
  const page = await connect().call(routes.listRuns, { query: validate(RunListQuery, query) });
  if (json) return print(asJson(page));
  const rows = page.items.map((run) => [
    run.run_id ?? '(unnamed)',
    run.started_at,
    run.agent,
    run.user_id,
    String(run.steps),
    run.stop_reason ?? '',
    run.failures.join(', '),
  ]);
  printTable(['RUN', 'STARTED', 'AGENT', 'USER', 'STEPS', 'STOPPED', 'FAILURES'], rows, page.next);
}

export async function trace(id: string, { agent }: Given): Promise<void> {
  print(asJson(await connect().call(routes.getTrace, { id, query: { agent } })));
}

export async function label(id: string, kind: string, { agent, action, note, remove }: Given): Promise<void> {
  const body = validate(LabelRequest, {
    kind: kind.toLowerCase().replace(/[ -]/, '_'),
    action_id: action,
    note,
    remove,
  });
  const { failures } = await connect().call(routes.labelRun, { id, query: { agent }, body });
  const rows = failures.map((failure) => [
    failure.kind,
    failure.action_id ?? '',
    failure.labelled_by ?? 'the log',
    failure.detail,
  ]);
  printTable(['FAILURE', 'ACTION', 'NAMED BY', 'DETAIL'], rows);
}

export async function drift({ json }: AsJson): Promise<void> {
  const report = await connect().call(routes.getDrift);
  if (json) return print(asJson(report));
  print('Requests above a ceiling');
  printTable(
    ['AGENT', 'CEILING', 'ASKED', 'TOOL', 'TIMES', 'LAST'],
    report.above_ceiling.map((row) => [
      row.agent,
      row.ceiling,
      row.asked,
      row.tool,
      String(row.count),
      `${row.last_at} ${row.last_action_id}`,
    ]),
  );
  print('\nLowered gate levels');
  printTable(
    ['TOOL', 'FROM', 'TO', 'RULEBOOK', 'BY', 'AT'],
    report.lowered.map((row) => [row.tool, row.from, row.to, row.policy_version, row.applied_by, row.at]),
  );
}

const seconds = (ms: number | null) => (ms === null ? '' : `${(ms / 1000).toFixed(1)}s`);

const healthRow = (name: string, { decisions, approval_rate, median_ms, p90_ms, too_quick }: ReviewFigures) => [
  name,
  String(decisions),
  approval_rate === null ? '' : `${Math.round(approval_rate * 100)}%`,
  seconds(median_ms),
  seconds(p90_ms),
  String(too_quick),
];

export async function health({ json, ...query }: Given): Promise<void> {
  const report = await connect().call(routes.getReviewHealth, { query: validate(HealthQuery, query) });
  if (json) return print(asJson(report));
  printTable(
    ['', 'DECISIONS', 'APPROVED', 'MEDIAN', 'P90', `APPROVED WITHIN ${seconds(report.quick_ms)}`],
    [
      healthRow('all', report.overall),
      ...report.by_reviewer.map((row) => healthRow(`reviewer ${row.reviewer}`, row)),
      ...report.by_tool.map((row) => healthRow(`tool ${row.tool}`, row)),
    ],
  );
  print(`Expired while they waited: ${report.expired}`);
}

export async function statistics(): Promise<void> {
  print(asJson(await connect().call(routes.getStatistics)));
}
