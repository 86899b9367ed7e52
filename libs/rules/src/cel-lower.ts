import type { ASTNode } from '@marcbachmann/cel-js';
import { environment, regexes } from './cel-environment';
import { isVariable, type Variable, VARIABLE_TYPES } from './cel-scope';
import { didYouMean } from './patterns-suggest';

export class ExpressionError extends Error {
  override readonly name = 'ExpressionError';
}

const TYPE_NAMES = new Set(['bool', 'bytes', 'double', 'list', 'map', 'null_type', 'string', 'type']);
const COMPREHENSIONS = new Set(['all', 'exists', 'exists_one', 'filter', 'map']);
// uint() and json() would bring in values that are not of the one number type, or not Maps.
const DEFINITIONS = environment.getDefinitions().functions.filter(({ name }) => !/^(_|uint$|json$)/.test(name));
const FUNCTION_NAMES = new Set(DEFINITIONS.map(({ name }) => name));

interface Context {
  /** Names bound by the macros around this node. */
  locals: readonly string[];
  uses: Set<Variable>;
}

/**
 * Rewrites an expression as CEL that cel-js runs safely on JSON: every number is a double, `matches` is RE2,
 * equality spans types, and no key is special. Adds the variables that it reads to `context.uses`.
 */
export function lower(node: ASTNode, context: Context): string {
  const sub = (child: ASTNode) => lower(child, context);
  switch (node.op) {
    case 'value':
      return literal(node);
    case 'id':
      return identifier(node.args, context);
    case '.':
    case '.?':
      return `${sub(node.args[0])}${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${sub(node.args[0])}${node.op.slice(0, -1)}_key(${sub(node.args[1])})]`;
    case 'call':
      return call(node.args[0], undefined, node.args[1], context);
    case 'rcall':
      return call(node.args[0], node.args[1], node.args[2], context);
    case 'list':
      return `[${node.args.map(sub).join()}]`;
    case 'map':
      return `_map([${node.args.map(([key]) => sub(key)).join()}], [${node.args.map(([, item]) => sub(item)).join()}])`;
    case '?:':
      return `(${sub(node.args[0])} ? dyn(${sub(node.args[1])}) : dyn(${sub(node.args[2])}))`;
    case '!_':
    case '-_':
      return `(${node.op.charAt(0)}${sub(node.args)})`;
    default:
      return binary(node.op, sub(node.args[0]), sub(node.args[1]));
  }
}

function binary(operator: string, left: string, right: string): string {
  if (operator === '==') return `_equal(${left}, ${right})`;
  if (operator === '!=') return `(!_equal(${left}, ${right}))`;
  if (operator === 'in') return `_in(${left}, ${right})`;
  if (operator === '/' || operator === '%') return `_finite(${left} ${operator} _divisor(${right}))`;
  return `${['+', '-', '*'].includes(operator) ? '_finite' : ''}(${left} ${operator} ${right})`;
}

function literal({ args: value, input, start, end }: Extract<ASTNode, { op: 'value' }>): string {
  const text = input.slice(start, end);
  const plain = value?.valueOf();
  if (typeof plain !== 'bigint') return `(${text})`;
  if (Number.isSafeInteger(Number(plain))) return `(${plain}.0)`;
  throw new ExpressionError(`${text} is too large to be exact. Compare it as a string.`);
}

function identifier(name: string, { locals, uses }: Context): string {
  if (locals.includes(name)) return `_${name}`;
  if (TYPE_NAMES.has(name)) return name;
  if (isVariable(name)) return uses.add(name) && name;
  if (name === 'int' || name === 'uint') throw new ExpressionError('Every number has the type double. Use that.');
  const variables = Object.keys(VARIABLE_TYPES);
  const mend =
    didYouMean(name, [...locals, ...variables, 'true', 'false', 'null']) ||
    ` For text, write "'${name}'", with single quotes inside the double ones. Or use one of ${variables.join(', ')}.`;
  throw new ExpressionError(`Unknown variable "${name}".${mend}`);
}

function call(name: string, receiver: ASTNode | undefined, args: ASTNode[], context: Context): string {
  if (!FUNCTION_NAMES.has(name)) {
    const mend = didYouMean(name, FUNCTION_NAMES) || ' The configuration reference lists the functions.';
    throw new ExpressionError(`Unknown function "${name}".${mend}`);
  }
  const [first] = args;
  if (name === 'matches') return matches(receiver ? [receiver, ...args] : args, context);
  if (receiver && first?.op === 'id' && (COMPREHENSIONS.has(name) || name === 'bind')) {
    const inner = { ...context, locals: [...context.locals, first.args] };
    const rest = args.slice(1).map((arg, index) => lower(arg, name === 'bind' && index === 0 ? context : inner));
    return `${name === 'bind' ? 'cel' : lower(receiver, context)}.${name}(_${first.args}, ${rest.join()})`;
  }
  if (name === 'has' && !receiver) {
    if (first?.op === '.' && args.length === 1) return `_has(${lower(first.args[0], context)}, "${first.args[1]}")`;
    throw new ExpressionError(`has() takes one field, as in has(args.note). For other keys, write 'a-key' in args.`);
  }
  return plainCall(name, receiver, args, context);
}

function plainCall(name: string, receiver: ASTNode | undefined, args: ASTNode[], context: Context): string {
  const overloads = DEFINITIONS.filter(
    (known) => known.name === name && known.params.length === args.length && !known.receiverType === !receiver,
  );
  const list = args
    .map((arg, index) => {
      const needsInt = overloads.length > 0 && overloads.every(({ params }) => params[index]?.type === 'int');
      return needsInt ? `_whole(${lower(arg, context)})` : lower(arg, context);
    })
    .join();
  if (name === 'timestamp' && !receiver) return `_timestamp(${list})`;
  if (name === 'int' && !receiver) return `_exact(int(_notEmpty(${list})))`;
  if (name === 'duration' && !receiver) return `duration(_duration(${list}))`;
  const text = `${receiver ? `${lower(receiver, context)}.` : ''}${name}(${list})`;
  if (name === 'double') return `_finite(${text})`;
  return overloads[0]?.returnType === 'int' ? `_exact(${text})` : text;
}

function matches(args: ASTNode[], context: Context): string {
  const pattern = args[1];
  if (pattern?.op === 'value' && typeof pattern.args === 'string') {
    try {
      regexes.memo(pattern.args);
    } catch (error) {
      const cause = error instanceof Error ? error.message : '';
      throw new ExpressionError(`Bad regular expression (${cause}). Use RE2 syntax: no lookaround or backreferences.`);
    }
  }
  return `_matches(${args.map((arg) => lower(arg, context)).join()})`;
}
