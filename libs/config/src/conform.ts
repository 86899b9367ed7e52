import { isJsonObject, type JsonObject } from '@deedgate/contracts';
import { closestName, didYouMean } from '@deedgate/rules';
import { z } from 'zod';
import { describeIssue } from './issue-messages';
import { type Env, fill, hasPlaceholder } from './placeholders';
import { label, type Path, type Problems } from './problems';

export interface Reading {
  problems: Problems;
  typedAt: (path: Path) => string | undefined;
  /** What becomes of a `${NAME}` here: it is filled from these variables, its value is left out, or it is just text. */
  placeholders: (path: Path) => Env | 'leave out' | 'text';
}

type Schema = z.core.$ZodType;
const UNREADABLE = Symbol('unreadable');
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/**
 * Reads a value as a person typed it, by a zod schema, and reports each fault at its place. A faulty optional key or
 * named entry is left out, so that later checks still see the rest.
 */
export function conform<S extends z.ZodType>(schema: S, value: unknown, path: Path, reading: Reading) {
  if (value === undefined) return schema.safeParse(value).data;
  const input = read(schema, value, path, reading);
  return input === UNREADABLE ? undefined : schema.safeParse(input).data;
}

function read(outer: Schema, typed: unknown, path: Path, reading: Reading): unknown {
  const result = readFilled(outer, filled(typed, path, reading), path, reading);
  if (result === UNREADABLE) reading.problems.markUnreadable(path);
  return result;
}

function filled(value: unknown, path: Path, { placeholders, problems }: Reading): unknown {
  if (typeof value !== 'string' || !hasPlaceholder(value)) return value;
  const env = placeholders(path);
  if (env === 'text') return value;
  if (env === 'leave out') return UNREADABLE;
  const { text, faults } = fill(value, env);
  for (const fault of faults) problems.add(path, `${label(path)} ${fault}`);
  return faults.length > 0 ? UNREADABLE : text;
}

function readFilled(outer: Schema, value: unknown, path: Path, reading: Reading): unknown {
  if (value === UNREADABLE) return value;
  const schema = shapeFor(outer, value);
  let input = value;
  if (schema instanceof z.ZodObject && isJsonObject(value)) input = readObject(schema, value, path, reading);
  else if (schema instanceof z.ZodRecord && isJsonObject(value)) input = readRecord(schema, value, path, reading);
  else if (schema instanceof z.ZodArray && Array.isArray(value)) {
    const items = value.map((item, index) => read(schema.element, item, [...path, index], reading));
    input = items.includes(UNREADABLE) ? UNREADABLE : items;
  } else if (schema instanceof z.ZodArray && value !== null && typeof value !== 'object') {
    const only = readFilled(schema.element, value, path, reading);
    input = only === UNREADABLE ? only : [only];
  } else input = asScalar(schema, value, () => reading.typedAt(path));
  if (input === UNREADABLE) return input;

  // A union's own error says only that nothing fitted, so the branch that was meant speaks first.
  const { error } = z.safeParse(schema, input, { reportInput: true });
  const issues = (error ?? z.safeParse(outer, input, { reportInput: true }).error)?.issues ?? [];
  for (const issue of issues) {
    const at = [...path, ...issue.path.map((key) => (typeof key === 'number' ? key : String(key)))];
    reading.problems.addMissing(at, describeIssue(issue, at));
  }
  return issues.length > 0 ? UNREADABLE : input;
}

/** The schema inside any wrappers; of a union, the branch that the value is meant for. */
function shapeFor(schema: Schema, value: unknown): Schema {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return shapeFor(schema.unwrap(), value);
  }
  if (schema instanceof z.ZodPipe) return shapeFor(schema.in, value);
  if (!(schema instanceof z.ZodUnion)) return schema;
  const branches = schema.options.map((option) => shapeFor(option, value));
  if (schema instanceof z.ZodDiscriminatedUnion) {
    const key = schema.def.discriminator;
    const tag = isJsonObject(value) ? value[key] : undefined;
    return branches.find((branch) => tagOf(branch, key) === lowerCase(tag)) ?? schema;
  }
  return branches.toSorted((a, b) => likeness(b, value) - likeness(a, value))[0] ?? schema;
}

const lowerCase = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);
const fieldsOf = (schema: Schema): Record<string, Schema> => (schema instanceof z.ZodObject ? schema.def.shape : {});

function tagOf(branch: Schema, key: string): unknown {
  const tag = fieldsOf(branch)[key];
  return tag instanceof z.ZodLiteral ? tag.value : UNREADABLE;
}

function likeness(branch: Schema, value: unknown): number {
  if (branch instanceof z.ZodArray) return Array.isArray(value) ? 1 : -1;
  if (!(branch instanceof z.ZodObject || branch instanceof z.ZodRecord)) return 0;
  if (!isJsonObject(value)) return -1;
  const known = Object.keys(fieldsOf(branch));
  return 1 + Object.keys(value).filter((key) => closestName(key, known)).length;
}

function asScalar(schema: Schema, value: unknown, typed: () => string | undefined): unknown {
  if (schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral) {
    return z.safeParse(schema, value).success ? value : lowerCase(value);
  }
  if (typeof value === 'string') {
    if (schema instanceof z.ZodBoolean) return BOOLEANS.get(value.toLowerCase()) ?? value;
    return schema instanceof z.ZodNumber && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  }
  if (schema._zod.def.type !== 'string') return value;
  if (typeof value === 'number') return typed() ?? String(value);
  if (typeof value === 'boolean') return String(value);
  const isExpression = schema instanceof z.ZodString && schema.description?.includes('CEL');
  return value === null && isExpression && typed() === 'null' ? 'null' : value;
}

/** A heading with nothing under it is as good as none. A blank condition is not: leaving it out would allow more. */
function isEmptyHeading(schema: Schema, value: unknown): boolean {
  return value === null && ['object', 'record', 'array', 'custom'].includes(shapeFor(schema, value)._zod.def.type);
}

function readObject(schema: z.ZodObject, value: JsonObject, path: Path, reading: Reading): unknown {
  const fields = fieldsOf(schema);
  const entries: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) {
    const field = Object.hasOwn(fields, key) ? fields[key] : undefined;
    if (field === undefined) {
      if (schema.def.catchall instanceof z.ZodNever) reportUnknownKey(key, item, Object.keys(fields), path, reading);
      else entries.push([key, item]);
    } else if (!isEmptyHeading(field, item)) entries.push([key, read(field, item, [...path, key], reading)]);
  }
  return readable(entries);
}

const readable = (entries: [string, unknown][]) =>
  Object.fromEntries(entries.filter(([, item]) => item !== UNREADABLE));

function reportUnknownKey(key: string, value: unknown, known: string[], path: Path, { problems }: Reading): void {
  const meant = closestName(key, known);
  if (meant) problems.markUnreadable([...path, meant]);
  // `token:abc`, without its space, is one key that holds a secret.
  const message =
    /^[\w .-]{1,40}$/.test(key) && (meant || value !== null)
      ? `has an unknown key "${key}".${didYouMean(key, known) || ` Use one of: ${known.join(', ')}.`}`
      : `has an unknown key. Put a space after each colon, and quotes around text with a comma. The keys are: ${known.join(', ')}.`;
  problems.add([...path, key], `${label(path)} ${message}`, 'key');
}

function readRecord(schema: z.ZodRecord, value: JsonObject, path: Path, reading: Reading): unknown {
  return readable(
    Object.entries(value).map(([key, item]) => {
      const at = [...path, key];
      const fault = key === '__proto__' ? 'is reserved' : z.safeParse(schema.keyType, key).error?.issues[0]?.message;
      if (fault === undefined) return [key, read(schema.valueType, item, at, reading)];
      reading.problems.add(at, `This name in ${label(path)} ${fault}. Rename it.`, 'key');
      return [key, UNREADABLE];
    }),
  );
}
