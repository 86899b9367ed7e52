import { invalidFields, type Rulebook, type Tool } from '@deedgate/contracts';
import { compileExpression, compilePayloadSchema } from '@deedgate/rules';

const expressionsOf = ({ resource, summary, observe, undo }: Tool) => [
  resource,
  summary,
  observe?.missing_when,
  ...Object.values(observe?.args ?? {}),
  ...Object.values(undo && 'args' in undo ? undo.args : {}),
];

function compile(field: string, expressions: (string | undefined)[], schema?: Tool['input']): void {
  try {
    for (const source of expressions) if (source !== undefined) compileExpression(source);
    if (schema) compilePayloadSchema(schema);
  } catch (error) {
    throw invalidFields([{ field, message: `does not compile: ${error instanceof Error ? error.message : ''}` }]);
  }
}

/** Refuses a rulebook on which `judge` would throw, before the reply has begun. */
export function checkRulebook({ tools, policy }: Rulebook): void {
  for (const [name, tool] of Object.entries(tools)) compile(`tools.${name}`, expressionsOf(tool), tool.input);
  for (const { id, user, resource, arguments: args, result } of policy.grants)
    compile(`rule ${id}`, [user, resource, args, result]);
  for (const { id, when } of [...policy.denials, ...policy.reviews]) compile(`rule ${id}`, [when]);
  for (const { id, sum } of policy.limits) compile(`rule ${id}`, [sum]);
}
