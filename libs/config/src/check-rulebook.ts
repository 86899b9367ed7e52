import { asJsonObject, type Rulebook } from '@deedgate/contracts';
import { checkPolicy } from './check-policy';
import { checkRoles } from './check-roles';
import { checkTools } from './check-tools';
import type { Directory } from './directory';
import { type Checking, draftOf } from './draft';
import { Problems } from './problems';

export function crossCheck(checking: Checking): void {
  checkTools(checking);
  checkPolicy(checking);
  checkRoles(checking);
}

/**
 * What is wrong with a rulebook that comes without its file, for the agents and people of a running gate. With no
 * directory, it may name any agent and any role.
 */
export function problemsOf(rulebook: Rulebook, directory?: Directory): string[] {
  const problems = new Problems(() => ({ line: 0, column: 0 }));
  const draft = draftOf(asJsonObject(rulebook), {
    problems,
    typedAt: () => undefined,
    placeholders: () => 'text',
  });
  // Only execution knows which connectors there are.
  const connectors = Object.values(rulebook.tools).map(({ connector }) => connector);
  const { grants, denials, reviews, limits } = rulebook.policy;
  const agents = directory
    ? [...directory.agents.keys()]
    : [...new Set([...grants, ...denials, ...reviews, ...limits].flatMap((rule) => rule.agents))];
  crossCheck({
    ...draft,
    names: { ...draft.names, agents, connectors },
    problems,
    directory: directory ?? { agents: new Map(), roles: new Map() },
    rolesAreKnown: directory !== undefined,
  });
  return problems.found.map(({ message }) => message);
}
