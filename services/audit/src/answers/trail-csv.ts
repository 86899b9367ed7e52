import type { Action, Json } from '@deedgate/contracts';
import { stringify } from 'csv-stringify/sync';

const json = (value: Json | undefined) => (value === undefined ? '' : JSON.stringify(value));

const COLUMNS: Record<string, (action: Action) => string | null | undefined> = {
  id: (action) => action.id,
  requested_at: (action) => action.requested_at,
  updated_at: (action) => action.updated_at,
  agent: (action) => action.requested_by,
  user: (action) => action.user_id,
  run: (action) => action.run_id,
  tool: (action) => action.action_type,
  kind: (action) => action.kind,
  boundary: (action) => action.boundary,
  status: (action) => action.status,
  gate_level: (action) => action.gate_level,
  resource: (action) => action.resource,
  summary: (action) => action.summary,
  reason: (action) => action.reason,
  payload: (action) => json(action.payload),
  evidence_refs: (action) => json(action.evidence_refs),
  denial: ({ denial }) => denial && `${denial.question}: ${denial.message}`,
  reviews: ({ reviews }) => reviews.map(({ reviewer_id, decision }) => `${reviewer_id} ${decision}`).join(' | '),
  released_by: (action) => action.released_by,
  policy_version: (action) => action.effect?.policy_version ?? action.reviews.at(-1)?.policy_version,
  before: (action) => json(action.before),
  result: (action) => json(action.result),
  error: (action) => action.error,
  undoes: (action) => action.undoes,
  undone_by: (action) => action.undone_by,
  erased: (action) => (action.erased ? 'true' : ''),
};

// A spreadsheet may trim blanks before it looks for a formula, which the library's own escape does not allow for.
const asText = (cell: string) => (/^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(cell) ? `'${cell}` : cell);

const rowsOf = (rows: string[][]) => stringify(rows, { quoted: true, record_delimiter: 'windows' });

/** Without the BOM, Excel reads UTF-8 as the local code page. */
export const CSV_HEADER = `\uFEFF${rowsOf([Object.keys(COLUMNS)])}`;

export const csvOf = (actions: Action[]) =>
  rowsOf(actions.map((action) => Object.values(COLUMNS).map((cell) => asText(cell(action) ?? ''))));
