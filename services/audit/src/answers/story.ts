import type { Action, Compensation, Explanation, Json, Reference, ReviewRecord } from '@deedgate/contracts';

type Lines = (string | false | undefined)[];

const json = (value: Json) => JSON.stringify(value);
const shown = (label: string, value: Json | undefined) => value !== undefined && `${label}: ${json(value)}`;

function request(action: Action): Lines {
  const { requested_by, action_type, user_id, run_id, boundary, requested_at } = action;
  return [
    `${requested_by} asked for ${action_type} at ${requested_at}, as ${boundary}${action.dry_run ? ', in a dry run' : ''}.`,
    user_id && `For user: ${user_id}`,
    run_id && `In run: ${run_id}`,
    action.reason && `Reason given: ${action.reason}`,
    action.undoes && `It is the undo of ${action.undoes}.`,
    action.repeats && `It looks like the earlier ${action.repeats}.`,
    action.erased && 'Its user has been erased, and with them its arguments, evidence, state and result.',
  ];
}

const input = (action: Action): Lines => [
  action.summary,
  !action.erased && shown('Arguments', action.payload),
  shown('Before a reviewer edited them', action.original_payload),
  ...action.input_refs.map((ref) => `Started from: ${ref}`),
];

function evidenceLine({ ref, action_type, payload = {}, result, status, tainted, omitted }: Reference): string {
  if (!action_type) return `${ref}: an outside reference, kept as given.`;
  if (omitted)
    return `${ref}: ${action_type} is ${status}${tainted ? ' (untrusted)' : ''}. It is too large to show here.`;
  const outcome = result === undefined ? `is ${status}` : `gave ${json(result)}`;
  return `${ref}: ${action_type} ${json(payload)} ${outcome}${tainted ? ' (untrusted)' : ''}`;
}

const rules = (action: Action, version: string | undefined): Lines => [
  version !== undefined &&
    `Judged under rulebook ${version}${action.gate_level ? `, at gate level ${action.gate_level}` : ''}.`,
  ...(action.answers ?? []).map(({ question, allowed, rule }) => {
    const answer =
      question === 'approval' ? (allowed ? 'no person needed' : 'a person is needed') : allowed ? 'allowed' : 'denied';
    return `${question}: ${answer}${rule ? `, by rule ${rule}` : ''}`;
  }),
  action.denial && `Denied on "${action.denial.question}" (${action.denial.code}): ${action.denial.message}`,
  action.rule_error && `The rule failed: ${action.rule_error}`,
];

function reviewLine(review: ReviewRecord, counted: string[] = []): string {
  const who = {
    policy: `Policy (rulebook ${review.policy_version})`,
    standing: `Standing approval ${review.standing_id} of ${review.reviewer_id}`,
    service: `The service ${review.reviewer_id}, as ${review.reviewer_role},`,
    person: `${review.reviewer_id}, as ${review.reviewer_role},`,
  }[review.reviewer_kind];
  const voided = counted.includes(review.review_id) ? '' : ', which a later change made void';
  return `${who} ${review.decision} it at ${review.reviewed_at}${voided}.${review.comment ? ` Comment: ${review.comment}` : ''}`;
}

const approval = (action: Action): Lines => [
  ...(action.why ?? []).map(({ message }) => `Why a person: ${message}`),
  ...action.reviews.map((review) => reviewLine(review, action.counted_reviews)),
  action.released_by && `${action.released_by} released it.`,
  Boolean(action.awaiting_roles?.length) && `It waits for: ${action.awaiting_roles?.join(', ')}`,
];

const before = (action: Action): Lines => [
  action.resource && `Resource: ${action.resource}`,
  shown('State before', action.before),
  shown('It had changed since the round before, from', action.changed_from),
];

const result = ({ status, updated_at, effect, result, error, after }: Action): Lines => [
  effect &&
    `The effect ${effect.effect_id} ${effect.result === 'unknown' ? 'has an unknown outcome, recorded' : effect.result} at ${effect.executed_at}.`,
  effect?.settled_by && `Settled by: ${effect.settled_by}`,
  shown('Result', result),
  error && `Error: ${error}`,
  shown('State after', after),
  `Status: ${status}, as of ${updated_at}.`,
];

const undo = ({ undo: plan }: Action, compensation: Compensation | undefined): Lines => [
  plan && ('manual' in plan ? `Prepared, by hand: ${plan.manual}` : `Prepared: ${plan.tool} ${json(plan.args)}`),
  compensation?.detail,
];

/** An action's story in the order in which it happened. A topic with nothing to say is left out. */
export function storyOf(
  action: Action,
  policyVersion: string | undefined,
  compensation: Compensation | undefined,
): Explanation['story'] {
  const topics: [Explanation['story'][number]['topic'], Lines][] = [
    ['request', request(action)],
    ['input', input(action)],
    ['evidence', (action.evidence ?? []).map(evidenceLine)],
    ['rules', rules(action, policyVersion)],
    ['approval', approval(action)],
    ['before', before(action)],
    ['result', result(action)],
    ['undo', undo(action, compensation)],
  ];
  return topics
    .map(([topic, lines]) => ({ topic, lines: lines.flatMap((line) => line || []) }))
    .filter(({ lines }) => lines.length > 0);
}
