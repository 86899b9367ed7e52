import { isJsonObject } from '@deedgate/contracts';
import { closestName } from '@deedgate/rules';
import { z } from 'zod';

export type Schema = z.core.$ZodType;
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** The schema inside any wrappers; of a union, the branch that the value is meant for. */
export function shapeFor(schema: Schema, value: unknown): Schema {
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
export const fieldsOf = (schema: Schema): Record<string, Schema> =>
  schema instanceof z.ZodObject ? schema.def.shape : {};

function tagOf(branch: Schema, key: string): unknown {
  const tag = fieldsOf(branch)[key];
  return tag instanceof z.ZodLiteral ? tag.value : null;
}

function likeness(branch: Schema, value: unknown): number {
  if (branch instanceof z.ZodArray) return Array.isArray(value) ? 1 : -1;
  if (!(branch instanceof z.ZodObject || branch instanceof z.ZodRecord)) return 0;
  if (!isJsonObject(value)) return -1;
  const known = Object.keys(fieldsOf(branch));
  return 1 + Object.keys(value).filter((key) => closestName(key, known)).length;
}

export function asScalar(schema: Schema, value: unknown, typed: () => string | undefined): unknown {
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
export function isEmptyHeading(schema: Schema, value: unknown): boolean {
  return value === null && ['object', 'record', 'array', 'custom'].includes(shapeFor(schema, value)._zod.def.type);
}
