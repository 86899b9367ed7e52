import { hasEffect } from '@deedgate/contracts';
import { didYouMean, matchesPattern } from '@deedgate/rules';
import { checkExpression, listOf, type Place, type Stage } from './check-expression';
import { unknownTool } from './check-tools';
import type { Checking, DraftRule, DraftTool } from './draft';
import { label, type Path } from './problems';

type Scoped = DraftRule<{ id: string; agents: string[]; tools: string[] }>;

export function checkPolicy(checking: Checking): void {
  const { grants, denials, reviews, limits, problems } = checking;
  const firstUse = new Map<string, Path>();
  for (const scoped of [...grants, ...denials, ...reviews, ...limits]) {
    const { rule, path } = scoped;
    const first = firstUse.get(rule.id);
    if (first) problems.add([...path, 'id'], `The id "${rule.id}" is already that of ${label(first)}. Choose another.`);
    else firstUse.set(rule.id, path);
    checkNames(scoped, checking);
  }

  const check = (source: string | undefined, path: Path, stage: Stage, tools: DraftTool[], gives: Place['gives']) =>
    checkExpression(source, { path, stage, gives, tools }, problems);
  for (const { rule, path } of grants) {
    const tools = matching(rule.tools, checking);
    check(rule.user, [...path, 'user'], 'request', tools, 'bool');
    check(rule.resource, [...path, 'resource'], 'before', tools, 'bool');
    check(rule.arguments, [...path, 'arguments'], 'before', tools, 'bool');
    check(rule.result, [...path, 'result'], 'result', tools, 'bool');
    const effects = tools.filter(isEffect);
    if (rule.result !== undefined && effects.length > 0) {
      const fault = `is for reads, and would come too late for ${listOf(effects)}. Give effects a grant of their own.`;
      problems.add([...path, 'result'], `${label(path)}.result ${fault}`);
    }
  }
  const inUse = toolsInUse(checking);
  const reachable = (patterns: string[]) =>
    matching(patterns, checking).filter(({ name }) => inUse.has(name) || patterns.includes(name));
  for (const { rule, path } of denials) {
    check(rule.when, [...path, 'when'], 'before', reachable(rule.tools), 'bool');
  }
  for (const scoped of [...reviews, ...limits]) refuseReads(scoped, checking);
  for (const review of reviews) {
    check(review.rule.when, [...review.path, 'when'], 'before', reachable(review.rule.tools).filter(isEffect), 'bool');
  }
  for (const limit of limits) {
    check(limit.rule.sum, [...limit.path, 'sum'], 'before', reachable(limit.rule.tools).filter(isEffect), 'double');
  }
}

const isEffect = ({ tool }: DraftTool) => hasEffect(tool.risk);
const matching = (patterns: string[], { tools }: Checking) =>
  [...tools.values()].filter(({ name }) => matchesPattern(patterns, name));

/** The tools that an action can name. No rule is ever asked about the rest, such as a preset's reads. */
function toolsInUse(checking: Checking): Set<string> {
  const granted = checking.grants.flatMap(({ rule }) => matching(rule.tools, checking));
  return new Set(granted.flatMap(({ name, tool: { undo } }) => (undo && 'tool' in undo ? [name, undo.tool] : [name])));
}

function checkNames({ rule, path }: Scoped, checking: Checking): void {
  for (const kind of ['agents', 'tools'] as const) {
    const known = checking.names[kind];
    for (const [index, pattern] of rule[kind].entries()) {
      if (pattern === '*' || known.some((name) => matchesPattern([pattern], name))) continue;
      const at = [...path, kind];
      const mend = didYouMean(pattern, known) || ` Correct it, or add one under ${kind}.`;
      const clash = [...checking.ambiguousTools].find(([name]) => kind === 'tools' && matchesPattern([pattern], name));
      let message = `${label(at)} names an unknown agent "${pattern}".${mend}`;
      if (pattern.includes('*')) message = clash?.[1] ?? `${label(at)} has "${pattern}", which matches none.${mend}`;
      else if (kind === 'tools') message = unknownTool(pattern, at, checking);
      checking.problems.addMissing([...at, index], message);
    }
  }
}

/** Reviews and limits concern effects only, so a rule that names a read would silently do nothing. */
function refuseReads({ rule, path }: Scoped, checking: Checking): void {
  for (const [index, pattern] of rule.tools.entries()) {
    const tools = matching([pattern], checking);
    if (pattern === '*' || tools.length === 0 || tools.some(isEffect)) continue;
    const mend = "Remove it here, or raise the tool's risk.";
    const message = `${label(path)} names "${pattern}", which only reads, but ${path[1]} apply to effects. ${mend}`;
    checking.problems.add([...path, 'tools', index], message);
  }
}
