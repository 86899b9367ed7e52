import {
  OPERATOR,
  type Reason,
  type Requirements,
  type Reversibility,
  type Seats,
  type Tool,
} from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import type { Scope } from './cel';
import { asking } from './denial';
import type { ToolRules } from './tool-rules';
import { holds } from './tool-scope';

/** Doubt closes the gate. */
export const reversibilityOf = (tool: Tool): Reversibility => tool.reversibility ?? 'irreversible';

export const reviewerRoleOf = (tool: Tool) => tool.review.role ?? OPERATOR;

const NEEDS_A_PERSON = {
  review_only: 'This is a review-only proposal, which a person always decides.',
  compensatable: 'This cannot be reversed, only compensated for.',
  irreversible: 'This cannot be undone, so it needs an approval and a release.',
  privileged: 'This tool is privileged.',
  tainted: 'The agent has read text that outsiders wrote, which may have steered it.',
  repeats: 'The same request succeeded earlier, and other effects have followed it. It may be meant, or a replay.',
} satisfies Partial<Record<Reason['code'], string>>;

function reasonsForAPerson({ request }: ActionState, tool: Tool, tainted: boolean): Reason[] {
  const reversibility = reversibilityOf(tool);
  const codes: (keyof typeof NEEDS_A_PERSON | false)[] = [
    request.boundary === 'review-only' && 'review_only',
    reversibility !== 'reversible' && reversibility,
    tool.risk === 'privileged' && 'privileged',
    tainted && 'tainted',
    request.repeats !== undefined && 'repeats',
  ];
  return codes.filter((code) => code !== false).map((code) => ({ code, message: NEEDS_A_PERSON[code] }));
}

/** Rules and callers can add requirements, and never take one away. */
function strictest(all: Seats[]): Seats[] {
  const byRole = new Map<string, Seats>();
  for (const { role, quorum, people_only } of all) {
    const other = byRole.get(role);
    byRole.set(role, {
      role,
      quorum: Math.max(quorum, other?.quorum ?? 1),
      people_only: people_only || other?.people_only === true,
    });
  }
  return [...byRole.values()].sort((a, b) => (a.role < b.role ? -1 : 1));
}

/** The fifth question: who must agree, and why. */
export function requirementsFor(
  state: ActionState,
  rules: ToolRules,
  scope: Scope,
  tainted: boolean,
): { requirements: Requirements; why: Reason[] } {
  const { tool } = rules;
  const why = reasonsForAPerson(state, tool, tainted);
  const seats: Seats[] =
    why.length > 0 ? [{ role: reviewerRoleOf(tool), quorum: tool.review.quorum, people_only: true }] : [];

  for (const { id, when, role, quorum, message } of rules.reviews) {
    if (!asking('arguments', id, () => holds(when, scope, `review ${id}`))) continue;
    seats.push({
      role,
      quorum: Math.max(quorum ?? 1, role === tool.review.role ? tool.review.quorum : 1),
      people_only: false,
    });
    why.push({ code: 'rule', rule: id, message: message ?? `The rule "${id}" asks for ${role}.` });
  }
  const asked = state.request.required_reviewer_role;
  if (asked !== undefined) {
    seats.push({ role: asked, quorum: 1, people_only: true });
    why.push({ code: 'caller', message: `The agent asked for ${asked}.` });
  }
  if (seats.length === 0 && state.earlierSeats?.length) {
    seats.push(...state.earlierSeats);
    why.push({ code: 'new_round', message: 'This was under review when its arguments or its resource changed.' });
  }
  const release = reversibilityOf(tool) === 'irreversible';
  return { requirements: { seats: strictest(seats), release, own_user: tool.review.own_user }, why };
}

/** An undo was shown before its effect was approved, so one entitled person is enough. */
export const requirementsOfUndo = (
  { role, own_user = false }: NonNullable<ActionState['request']['undoes']>,
  reversibility: Reversibility,
): { requirements: Requirements; why: Reason[] } => ({
  requirements: {
    seats: [{ role, quorum: 1, people_only: true }],
    release: reversibility === 'irreversible',
    own_user,
  },
  why: [{ code: 'undo', message: "An undo needs one of the effect's reviewers, or an operator." }],
});
