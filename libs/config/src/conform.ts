import { isJsonObject, type JsonObject } from '@deedgate/contracts';
import { closestName, didYouMean } from '@deedgate/rules';
import { z } from 'zod';
import { describeIssue, mostSpecific } from './issue-messages';
import { type Env, fill, hasPlaceholder } from './placeholders';
import { label, type Path, type Problems } from './problems';
import { asScalar, fieldsOf, isEmptyHeading, type Schema, shapeFor } from './schema-shape';

export interface Reading {
  problems: Problems;
  typedAt: (path: Path) => string | undefined;
  /** What becomes of a `${NAME}` here: it is filled from these variables, its value is left out, or it is just text. */
  placeholders: (path: Path) => Env | 'leave out' | 'text';
}

const UNREADABLE = Symbol('unreadable');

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

/** For free-form JSON, such as the template of a request's body. */
function filledWithin(value: unknown, path: Path, reading: Reading): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, item]): [string, unknown] => {
    const at = [...path, key];
    return [key, filledWithin(filled(item, at, reading), at, reading)];
  });
  if (entries.some(([, item]) => item === UNREADABLE)) return UNREADABLE;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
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
  } else if (schema instanceof z.ZodCustom) input = filledWithin(value, path, reading);
  else input = asScalar(schema, value, () => reading.typedAt(path));
  if (input === UNREADABLE) return input;

  // A union's own error says only that nothing fitted, so the branch that was meant speaks first.
  const { error } = z.safeParse(schema, input, { reportInput: true });
  const issues = (error ?? z.safeParse(outer, input, { reportInput: true }).error)?.issues ?? [];
  // A rule over several keys cannot be judged with one of them left out.
  const partial =
    isJsonObject(value) && Object.keys(value).some((key) => reading.problems.isUnreadable([...path, key]));
  for (const issue of issues.map(mostSpecific)) {
    if (partial && issue.path.length === 0) continue;
    const at = [...path, ...issue.path.map((key) => (typeof key === 'number' ? key : String(key)))];
    reading.problems.addMissing(at, describeIssue(issue, at));
  }
  return issues.length > 0 ? UNREADABLE : input;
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
