import { type Action, awaitsPerson, type EffectRecord, type Reference } from '@deedgate/contracts';
import { type ActionState, isManualTask, isTaintedEvidence, termsOf } from './action-state';
import { awaitedRoles } from './entitlement';
import { messageOf } from './message';

function effectRecordOf({ effect, content }: ActionState): EffectRecord | undefined {
  const { input_refs = [], evidence_refs = [] } = content ?? {};
  return effect && Object.assign({ input_refs, evidence_refs }, effect, { concerns: undefined });
}

/** What the tool said, unless policy has yet to pass it or has refused to. */
export const deliverableReport = (state: ActionState) =>
  state.request.kind === 'effect' || state.status === 'succeeded' || state.status === 'failed'
    ? state.report
    : undefined;

/** The action as its agent sees it: no rule, no observed state. */
export function viewOf(state: ActionState, duplicate = false): Action {
  const { request, content, assessment } = state;
  const terms = termsOf(state);
  const denial = assessment?.denial;
  const report = deliverableReport(state);
  return {
    id: state.id,
    status: state.status,
    message: messageOf(state, duplicate),
    duplicate,
    action_type: request.tool,
    kind: request.kind,
    payload: content?.payload ?? {},
    user_id: content?.user_id ?? '',
    evidence_refs: content?.evidence_refs ?? [],
    input_refs: content?.input_refs ?? [],
    reason: content?.reason,
    run_id: content?.run_id,
    boundary: request.boundary,
    idempotency_key: content?.idempotency_key,
    required_reviewer_role: request.required_reviewer_role,
    dry_run: request.dry_run ?? false,
    requested_by: request.agent,
    requested_at: state.requestedAt,
    updated_at: state.updatedAt,
    round: state.round,
    gate_level: terms?.gate_level ?? null,
    digest: terms?.digest ?? null,
    answers: assessment?.answers.map(({ question, allowed }) => ({ question, allowed })),
    denial: denial && { question: denial.question, code: denial.code, message: state.assessed?.message ?? '' },
    reviews: state.reviews,
    effect: effectRecordOf(state),
    // A lookup's result is observed state, which is not the agent's to see.
    result: state.effect?.settled_by === 'lookup' ? undefined : report?.result,
    error: report?.error,
    call: state.call,
    repeats: request.repeats,
    blocked_by: state.held?.by,
    expires_at: awaitsPerson(state.status) || state.expired ? terms?.expires_at : undefined,
    original_payload: state.originalPayload,
    undoes: request.undoes?.action,
    undone_by: state.undoneBy,
    erased: content ? undefined : true,
    // An undo's arguments are worked out from observed state, which its result may then echo.
    ...(request.undoes && { payload: {}, result: undefined }),
  };
}

export function referenceTo(ref: string, state: ActionState | undefined): Reference {
  if (!state) return { ref };
  return {
    ref,
    action_type: state.request.tool,
    status: state.status,
    requested_by: state.request.agent,
    requested_at: state.requestedAt,
    payload: state.content?.payload,
    result: deliverableReport(state)?.result,
    tainted: isTaintedEvidence(state),
  };
}

/** The action as reviewers and auditors see it. */
export function fullViewOf(state: ActionState, evidence: Reference[]): Action {
  const terms = termsOf(state);
  const { assessed, assessment, content } = state;
  const task = isManualTask(state) ? content?.payload['instructions'] : undefined;
  return Object.assign(viewOf(state), {
    payload: content?.payload ?? {},
    result: deliverableReport(state)?.result,
    answers: assessment?.answers,
    task: typeof task === 'string' ? task : undefined,
    summary: assessed?.summary,
    resource: assessed?.resource,
    risk: terms?.risk,
    reversibility: terms?.reversibility,
    before: state.observed?.observation?.before,
    changed_from: state.changedFrom,
    after: state.report?.after,
    undo: assessed?.undo,
    evidence,
    why: assessed?.why,
    requirements: terms?.requirements,
    awaiting_roles: awaitedRoles(state),
    counted_reviews: state.counted.map(({ review_id }) => review_id),
    released_by: state.release?.by,
    rule_error: assessed?.rule_error,
  } satisfies Partial<Action>);
}
