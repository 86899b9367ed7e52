import {
  type Answer,
  type Assessment,
  type AssessmentContent,
  type Circumstances,
  durationMs,
  LIMITS,
  type Look,
  type RequestContent,
  type RequestData,
  type Rulebook,
  startOf,
  type Terms,
  timestamp,
  ToolReview,
  type Tool,
} from '@deedgate/contracts';
import {
  type ActionState,
  digestOf,
  gateLevelFor,
  isManualTask,
  sameJson,
  storedBytes,
  termsOf,
} from '@deedgate/domain';
import { admit } from './admission';
import { compileExpression, type Scope } from './cel';
import { asking, Denied } from './denial';
import { type Claim, claimsOf } from './limits';
import { Questions } from './questions';
import { requirementsFor, requirementsOfUndo, reversibilityOf, reviewerRoleOf } from './requirements';
import { rulesFor, type ToolRules } from './tool-rules';
import { lookOf, scopeFor, undoPlanOf, valueOf } from './tool-scope';

/** Every input to a decision. All of it is in the log, so that the decision can be made again under other rules. */
export interface Hearing {
  state: ActionState;
  content: RequestContent;
  rulebook: Rulebook | undefined;
  version: string;
  circumstances: Circumstances;
  now: number;
}

export type Verdict =
  | { kind: 'observe'; look: Look }
  /** `claims` must be reserved before this is recorded. */
  | { kind: 'assessed'; assessment: Assessment; content: AssessmentContent; claims: Claim[] };

/** What has been worked out so far, which is recorded even if the action is then denied. */
interface Findings {
  answers: Answer[];
  content: AssessmentContent;
  terms?: Terms;
  checksResult?: boolean;
  claims: Claim[];
}

const MANUAL_REVIEW = ToolReview.parse({ expires: '30d' });

const LONGEST_TEXT = 10_000;

/** Text for people can quote a payload, which they see whole beside it. */
const shortened = (text?: string) => (text && text.length > LONGEST_TEXT ? `${startOf(text, LONGEST_TEXT)}…` : text);

function deadlines(
  { state, now }: Hearing,
  review: Tool['review'],
): Pick<Terms, 'expires_at' | 'remind_every_ms' | 'escalate'> {
  // A new rulebook does not give a waiting action a new lease of life.
  const earlier = termsOf(state);
  const after = (duration: string) => timestamp(now + durationMs(duration));
  return {
    expires_at: earlier?.expires_at ?? after(review.expires),
    remind_every_ms: review.remind === undefined ? undefined : durationMs(review.remind),
    escalate: review.escalate && {
      role: review.escalate.role,
      at: earlier?.escalate?.at ?? after(review.escalate.after),
    },
  };
}

function manualTerms(hearing: Hearing, undoes: NonNullable<RequestData['undoes']>, found: Findings): void {
  const { requirements, why } = requirementsOfUndo(undoes, 'compensatable');
  found.content.why = why;
  found.terms = {
    gate_level: 'human-review-required',
    risk: 'internal-write',
    reversibility: 'compensatable',
    requirements,
    digest: digestOf(hearing.state, undefined),
    reviewer_role: undoes.role,
    limits: [],
    ...deadlines(hearing, MANUAL_REVIEW),
  };
}

function setTerms(hearing: Hearing, rules: ToolRules, scope: Scope, grant: string | undefined, found: Findings): void {
  const { state, circumstances } = hearing;
  const { tool } = rules;
  const { undoes } = state.request;
  const reversibility = reversibilityOf(tool);
  const { requirements, why } = undoes
    ? requirementsOfUndo(undoes, reversibility)
    : requirementsFor(state, rules, scope, circumstances.tainted === true);
  const reviewed = requirements.seats.length > 0;
  const summary = tool.summary === undefined ? undefined : compileExpression(tool.summary).evaluate(scope);

  found.content.undo = undoes ? undefined : asking('arguments', undefined, () => undoPlanOf(tool, scope));
  found.content.summary = summary?.ok && typeof summary.value === 'string' ? shortened(summary.value) : undefined;
  found.content.why = reviewed ? why : undefined;
  found.answers.push({
    question: 'approval',
    allowed: !reviewed,
    rule: reviewed ? (why[0]?.rule ?? why[0]?.code) : grant,
  });
  found.claims = undoes ? [] : claimsOf(rules.limits, state.request, scope);

  const full = rules.limits.find(({ id }) => id === circumstances.full_limit);
  if (full)
    throw new Denied('limit', 'limit_exceeded', full.message ?? `This would exceed the limit "${full.id}".`, {
      rule: full.id,
    });
  if (reviewed && circumstances.too_many_waiting) {
    throw new Denied('limit', 'too_many_waiting', "Too many of this agent's requests are waiting for review.");
  }
  found.terms = {
    gate_level: gateLevelFor(reversibility, tool.risk),
    risk: tool.risk,
    reversibility,
    requirements,
    digest: digestOf(state, tool),
    reviewer_role: undoes?.role ?? reviewerRoleOf(tool),
    limits: found.claims.map(({ limit }) => limit),
    ...(reviewed && deadlines(hearing, tool.review)),
  };
}

function resourceOf({ resource: source }: Tool, scope: Scope): string | undefined {
  if (source === undefined) return undefined;
  const resource = valueOf(source, scope, 'resource');
  return typeof resource === 'string' ? resource : JSON.stringify(resource);
}

function checkObservation({ state: { observed }, content: { expects } }: Hearing): void {
  if (!observed?.observation)
    throw new Denied('resource', 'observe_failed', 'The resource could not be read, or does not exist.', {
      ruleError: observed?.error,
    });
  if (expects?.watched !== undefined && !sameJson(expects.watched, observed.observation.watched)) {
    throw new Denied(
      'resource',
      'changed_since_effect',
      'The resource has changed since the effect, so rolling back would overwrite that change.',
    );
  }
}

/** Gives the read that is needed first, if there is one. */
function hear(hearing: Hearing, found: Findings): Look | undefined {
  const { state, content, now } = hearing;
  const { request } = state;
  const rules = rulesFor(hearing.rulebook, request.agent, request.tool);
  admit(state, content, rules, hearing.circumstances);
  if (request.undoes && isManualTask(state)) return void manualTerms(hearing, request.undoes, found);
  if (!rules || request.kind === 'support') return undefined;

  const questions = new Questions(rules, !request.undoes);
  found.answers = questions.answers;
  let scope = scopeFor(state, now);
  questions.ask('agent', scope);
  questions.ask('user', scope);

  // For these two, `now` is the time of the request. A look that moved with the clock would be asked for without end.
  const asked = scopeFor(state, Date.parse(state.requestedAt));
  const resource = content.expects?.resource ?? asking('resource', undefined, () => resourceOf(rules.tool, asked));
  const look =
    content.expects?.look ?? asking('resource', undefined, () => lookOf(rules.tool, asked.with({ resource })));
  scope = scope.with({ resource });
  found.content = { resource, look };
  if (look && !(state.observed && sameJson(look, state.look))) return look;
  if (look) checkObservation(hearing);
  questions.ask('resource', scope);
  questions.ask('arguments', scope);

  if (request.kind === 'effect') return void setTerms(hearing, rules, scope, questions.grant, found);
  found.checksResult = questions.checksResult || undefined;
  if (state.read) questions.askOfResult(scope.with({ result: state.report?.result, is_error: !state.read.ok }));
  found.answers.push({ question: 'approval', allowed: true, rule: questions.grant });
  return undefined;
}

/** Expressions can multiply a payload. What could not be recorded would leave the action stuck, so it is denied. */
function checkSize(content: AssessmentContent): void {
  if ((content.resource ?? content.look ?? content.undo) !== undefined && storedBytes(content) > 2 * LIMITS.bodyBytes)
    throw new Denied('arguments', 'too_large', 'The resource, the look at it and the undo are too large to record.');
}

function answersOnDenial(answers: Answer[], { question, detail }: Denied): Answer[] {
  if (question !== 'agent' && question !== 'user' && question !== 'resource' && question !== 'arguments')
    return answers;
  const refusal = { question, allowed: false, rule: detail.rule };
  const asked = answers.some((answer) => answer.question === question);
  return asked ? answers.map((answer) => (answer.question === question ? refusal : answer)) : [...answers, refusal];
}

/** Policy's whole decision: the boundary, the five questions, and the terms on which an effect may run. */
export function judge(hearing: Hearing): Verdict {
  const { state, version, circumstances, now } = hearing;
  const found: Findings = { answers: [], content: {}, claims: [] };
  const base = { judged_at: timestamp(now), policy_version: version, round: state.round, circumstances };
  try {
    const look = hear(hearing, found);
    checkSize(found.content);
    if (look) return { kind: 'observe', look };
    const assessment = Object.assign(base, {
      answers: found.answers,
      terms: found.terms,
      checks_result: found.checksResult,
    });
    return { kind: 'assessed', assessment, content: found.content, claims: found.claims };
  } catch (error) {
    if (!(error instanceof Denied)) throw error;
    const { question, code, message, detail } = error;
    const assessment = {
      ...base,
      answers: answersOnDenial(found.answers, error),
      denial: { question, code, rule: detail.rule },
    };
    const { resource, summary } = found.content;
    return {
      kind: 'assessed',
      assessment,
      content: {
        resource: shortened(resource),
        summary,
        message: shortened(message),
        rule_error: shortened(detail.ruleError),
      },
      claims: [],
    };
  }
}
