import {
  BOUNDARIES,
  type Circumstances,
  hasEffect,
  LIMITS,
  type RequestContent,
  SupportResult,
} from '@deedgate/contracts';
import { type ActionState, isManualTask } from '@deedgate/domain';
import { Denied } from './denial';
import type { ToolRules } from './tool-rules';

const RUN_STOPPED = {
  cancelled: 'This run was cancelled.',
  step_budget: 'This run has used up its step budget. Stop, and hand over to a person.',
  loop: 'This run repeated one step too often, and was stopped as a loop. Stop, and hand over to a person.',
};

function checkBoundary({ request: { boundary, ceiling, kind, tool } }: ActionState): void {
  if (BOUNDARIES.indexOf(boundary) > BOUNDARIES.indexOf(ceiling)) {
    throw new Denied('boundary', 'boundary_drift', `This agent is ${ceiling}, and cannot ask at ${boundary}.`);
  }
  if (kind === 'effect' && boundary === 'support-only') {
    const code = ceiling === 'support-only' ? 'boundary_drift' : 'support_only';
    throw new Denied('boundary', code, `${tool} has an effect, which a support-only request cannot have.`);
  }
}

function checkFormat(state: ActionState, content: RequestContent, rules: ToolRules | undefined): void {
  const { request } = state;
  if (isManualTask(state)) return;
  if (request.kind === 'support') {
    const [issue] = SupportResult.safeParse(content.payload).error?.issues ?? [];
    if (issue)
      throw new Denied('format', 'invalid_payload', `${['payload', ...issue.path].join('.')}: ${issue.message}.`);
    return;
  }
  if (!rules) throw new Denied('agent', 'unknown_tool', `There is no tool named ${request.tool}.`);
  // Intake applies the rules for repeats only to what it knew to be an effect.
  if (hasEffect(rules.tool.risk) !== (request.kind === 'effect')) {
    throw new Denied('format', 'tool_changed', `${request.tool} changed in the rulebook after this was sent.`);
  }
  const fault = rules.checkPayload(content.payload);
  if (fault) throw new Denied('format', 'invalid_payload', fault.replace(/\.?$/, '.'));
  if (request.kind === 'effect' && request.boundary === 'review-only' && !content.reason?.trim()) {
    throw new Denied('format', 'reason_required', 'A proposal needs a `reason` for its reviewer.');
  }
}

function checkEvidence(
  { request }: ActionState,
  { evidence_refs: refs }: RequestContent,
  missing: number[] = [],
): void {
  if (request.kind === 'effect' && refs.length === 0) {
    throw new Denied(
      'evidence',
      'evidence_required',
      'An effect needs `evidence_refs`: the reads or records that it rests on.',
    );
  }
  if (missing.length > 0) {
    throw new Denied(
      'evidence',
      'evidence_not_found',
      `The evidence ${refs[missing[0] ?? 0]} is not an action of this gate.`,
    );
  }
}

/** What must hold before the five questions are worth asking. */
export function admit(
  state: ActionState,
  content: RequestContent,
  rules: ToolRules | undefined,
  circumstances: Circumstances,
): void {
  checkBoundary(state);
  const stopped = circumstances.run_stopped;
  if (stopped) throw new Denied('limit', stopped === 'cancelled' ? 'run_cancelled' : stopped, RUN_STOPPED[stopped]);
  checkFormat(state, content, rules);
  checkEvidence(state, content, circumstances.missing_evidence);
  if (state.round > LIMITS.rounds) {
    throw new Denied(
      'limit',
      'too_many_rounds',
      `The request or its resource changed more than ${LIMITS.rounds - 1} times.`,
    );
  }
}
