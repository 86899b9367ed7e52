import type { DenialRule, Grant, LimitRule, ReviewRule, Rulebook, Tool } from '@deedgate/contracts';
import { toolIn } from '@deedgate/domain';
import { compileExpression } from './cel';
import { matchesPattern } from './patterns';
import { compilePayloadSchema, type PayloadCheck } from './payload-schema';

export type AccessQuestion = 'agent' | 'user' | 'resource' | 'arguments';

/** The part of a rulebook that concerns one agent and one tool. */
export interface ToolRules {
  tool: Tool;
  checkPayload: PayloadCheck;
  grants: Grant[];
  denials: Record<AccessQuestion, DenialRule[]>;
  reviews: ReviewRule[];
  limits: LimitRule[];
}

/** A denial belongs to the question whose facts it reads. */
function questionOf({ when }: DenialRule): AccessQuestion {
  const uses = when === undefined ? new Set() : compileExpression(when).uses;
  if (uses.has('before') || uses.has('resource')) return 'resource';
  if (uses.has('args')) return 'arguments';
  return uses.has('user') ? 'user' : 'agent';
}

function select({ policy }: Rulebook, tool: Tool, agent: string, name: string): ToolRules {
  const applies = (rule: Pick<Grant, 'agents' | 'tools'>) =>
    matchesPattern(rule.agents, agent) && matchesPattern(rule.tools, name);
  const denials: ToolRules['denials'] = { agent: [], user: [], resource: [], arguments: [] };
  for (const denial of policy.denials.filter(applies)) denials[questionOf(denial)].push(denial);
  let check: PayloadCheck | undefined;
  return {
    tool,
    checkPayload: (payload) => (check ??= compilePayloadSchema(tool.input))(payload),
    grants: policy.grants.filter(applies),
    denials,
    reviews: policy.reviews.filter(applies),
    limits: policy.limits.filter(applies),
  };
}

const selections = new WeakMap<Rulebook, Map<string, ToolRules>>();

/** Selected once for each rulebook, so that an action pays only for the rules that can apply to it. */
export function rulesFor(rulebook: Rulebook | undefined, agent: string, name: string): ToolRules | undefined {
  const tool = toolIn(rulebook, name);
  if (!rulebook || !tool) return undefined;
  const selected = selections.get(rulebook) ?? new Map<string, ToolRules>();
  const key = `${name} ${agent}`;
  let rules = selected.get(key);
  if (!rules) selections.set(rulebook, selected.set(key, (rules = select(rulebook, tool, agent, name))));
  return rules;
}

/** The tools that an agent has a grant for, by name. */
export const grantedTools = (rulebook: Rulebook | undefined, agent: string): [string, Tool][] =>
  Object.entries(rulebook?.tools ?? {}).filter(([name]) => rulesFor(rulebook, agent, name)?.grants.length);
