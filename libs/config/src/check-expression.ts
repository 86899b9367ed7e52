import { compileExpression, type Expression, ExpressionError } from '@deedgate/rules';
import type { DraftTool } from './draft';
import { label, type Path, type Problems } from './problems';

/** The variables that do not exist yet, by the last thing known when an expression runs. */
const NOT_YET = {
  request: ['resource', 'before', 'result', 'is_error'],
  resource: ['before', 'result', 'is_error'],
  observed: ['before'],
  before: ['result', 'is_error'],
  result: [],
};
export type Stage = keyof typeof NOT_YET;

const REPLY_PLACES = `Use it in a grant's "result", failed_when, missing_when, verify or undo.args`;
const MENDS: Record<string, string> = {
  resource: `Use args, or move the condition to a grant's "resource"`,
  before: `Use args, or move the condition to a grant's "resource"`,
  result: REPLY_PLACES,
  is_error: REPLY_PLACES,
};

export interface Place {
  path: Path;
  stage: Stage;
  /** The CEL type that it must give, where only one will do. */
  gives?: 'bool' | 'double';
  /** The tools that it runs for. */
  tools: DraftTool[];
}

export function checkExpression(source: string | undefined, place: Place, problems: Problems): void {
  if (source === undefined) return;
  const report = (message: string) => problems.add(place.path, `${label(place.path)}${message}`);
  if (/\$\{[A-Z_][A-Z\d_]*\}/.test(source)) {
    return report(
      ' holds a ${NAME}, which is not filled in here because rules go into the log. Write the value itself.',
    );
  }
  let expression: Expression;
  try {
    expression = compileExpression(source);
  } catch (error) {
    if (error instanceof ExpressionError) return report(`: ${error.message}`);
    throw error;
  }
  if (place.gives && ![place.gives, 'dyn'].includes(expression.type)) {
    const wanted =
      place.gives === 'bool' ? 'true or false. Write a comparison' : 'a number. Write one, such as args.amount';
    report(` gives a ${expression.type}, but must give ${wanted}.`);
  }
  for (const variable of expression.uses) {
    const fault = unavailable(variable, expression, place, problems);
    if (fault) report(` uses "${variable}", ${fault}.`);
  }
}

function unavailable(variable: string, { uses }: Expression, { stage, tools }: Place, problems: Problems) {
  if (NOT_YET[stage].some((name) => name === variable)) {
    return `which does not exist yet at that point. ${MENDS[variable]}`;
  }
  if (variable !== 'before' && variable !== 'resource') return undefined;
  const key = variable === 'before' ? 'observe' : 'resource';
  const lacking = tools.filter(({ tool, path }) => !tool[key] && !problems.isUnreadable([...path, key]));
  const some = lacking.length < tools.length;
  // An expression that looks at `tool` can keep the others away from the variable.
  if (lacking.length === 0 || (some && uses.has('tool'))) return undefined;
  const mend = some ? `List only tools that have it under "tools", or test "tool" first` : `Add "${key}" to the tool`;
  return `but there is no "${key}" on ${listOf(lacking)}, so it would fail on every such call. ${mend}`;
}

export const listOf = (tools: DraftTool[]) =>
  tools
    .slice(0, 5)
    .map(({ name }) => name)
    .join(', ') + (tools.length > 5 ? ` and ${tools.length - 5} more` : '');
