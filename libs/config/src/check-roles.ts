import { hasEffect, OPERATOR } from '@deedgate/contracts';
import { didYouMean, matchesPattern } from '@deedgate/rules';
import type { Checking, DraftTool } from './draft';
import { label, type Path } from './problems';

/** Gives operators the built-in tools that need a person and name no role. */
export function defaultPresetRoles(checking: Checking): void {
  if (!checking.directory.roles.get(OPERATOR)?.people) return;
  for (const entry of checking.tools.values()) {
    if (entry.fromPreset && whyPerson(entry, checking)) entry.tool.review.role ??= OPERATOR;
  }
}

export function checkRoles(checking: Checking): void {
  const { problems, grants, reviews } = checking;
  for (const entry of checking.tools.values()) {
    const { role, quorum, escalate } = entry.tool.review;
    const at = [...entry.path, 'review'];
    const why = whyPerson(entry, checking) ?? (role === undefined ? whyStranded(entry, checking) : undefined);
    const granted = grants.some(({ rule }) => matchesPattern(rule.tools, entry.name));
    if (role !== undefined) checkSeats(role, quorum, why !== undefined, at, checking);
    else if (why && granted && (checking.rolesAreKnown || !entry.fromPreset)) {
      const mend = `Add "review: { role: ROLE }" under tools.${entry.name}, with a role that somebody under people holds.`;
      problems.addMissing(
        [...at, 'role'],
        `${entry.name} needs a person, since it is ${why}, but has no review.role. ${mend}`,
      );
    }
    if (escalate) checkSeats(escalate.role, 1, why !== undefined, [...at, 'escalate'], checking);
  }
  for (const { rule, path } of reviews) checkSeats(rule.role, rule.quorum ?? 1, false, path, checking);
}

function agentsGranted(tool: string, { grants, directory }: Checking): string[] {
  const patterns = grants.flatMap(({ rule }) => (matchesPattern(rule.tools, tool) ? rule.agents : []));
  return [...directory.agents.keys()].filter((agent) => matchesPattern(patterns, agent));
}

/** In a tainted run, an effect with no role falls to operators. With none, it would wait until it expired. */
function whyStranded({ name, tool }: DraftTool, checking: Checking): string | undefined {
  const { directory, rolesAreKnown, tools } = checking;
  if (!hasEffect(tool.risk) || !rolesAreKnown || directory.roles.get(OPERATOR)?.people) return undefined;
  const agents = agentsGranted(name, checking);
  for (const source of tools.values()) {
    const agent = source.tool.untrusted && agentsGranted(source.name, checking).find((each) => agents.includes(each));
    if (agent) return `granted to ${agent} along with the untrusted ${source.name}`;
  }
  return undefined;
}

function whyPerson({ name, tool }: DraftTool, checking: Checking): string | undefined {
  if (!hasEffect(tool.risk)) return undefined;
  if (tool.risk === 'privileged') return tool.risk;
  if (tool.reversibility && tool.reversibility !== 'reversible') return tool.reversibility;
  const proposer = agentsGranted(name, checking).find(
    (agent) => checking.directory.agents.get(agent) === 'review-only',
  );
  return proposer && `granted to the review-only agent ${proposer}`;
}

function checkSeats(role: string, quorum: number, peopleOnly: boolean, path: Path, checking: Checking): void {
  const { directory, problems, rolesAreKnown } = checking;
  if (!rolesAreKnown) return;
  const holders = directory.roles.get(role);
  const report = (key: string, message: string) => problems.add([...path, key], `${label(path)} ${message}`);
  const give = 'Add it to the roles of somebody under people.';
  if (!holders) {
    return report(
      'role',
      `names the role "${role}", which nobody holds.${didYouMean(role, directory.roles.keys()) || ` ${give}`}`,
    );
  }
  const seats = holders.people + (peopleOnly ? 0 : holders.services);
  if (seats === 0) report('role', `needs a person, but only reviewer services hold the role "${role}". ${give}`);
  else if (quorum > seats) {
    report('quorum', `has a quorum of ${quorum}, but only ${seats} can vote as "${role}". Lower it, or add people.`);
  }
}
