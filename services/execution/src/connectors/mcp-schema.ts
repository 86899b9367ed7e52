import { isJsonObject, type Json, type JsonObject } from '@deedgate/contracts';
import { isDeepStrictEqual } from 'node:util';

/** The way to an argument. `null` stands for each item of a list. */
type Path = (string | null)[];

export interface Comparison {
  /** Why no call may be made, if none may. */
  conflict?: string;
  /** Arguments that the server acts on and the rulebook lets through unseen. No call may use one. */
  unlisted: Path[];
}

export const nameOf = (path: Path) => (path.length ? `"${path.map((step) => step ?? '[]').join('.')}"` : 'the input');

const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
const conflict = (path: Path, what: string): Comparison => ({ conflict: `${nameOf(path)} ${what}`, unlisted: [] });

function follow(root: JsonObject, reference: string): Json | undefined {
  const steps = reference.split('/').slice(1);
  return steps.reduce<Json | undefined>(
    (at, step) => objectOf(at)[step.replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  );
}

/** The plain alternatives that a schema allows, however it spells them: each has at most one type and one value. */
function alternatives(schema: JsonObject, root: JsonObject, depth = 0): JsonObject[] {
  if (depth > 8) return [{}];
  const { $ref, anyOf, oneOf, ...rest } = schema;
  const choices = typeof $ref === 'string' ? [follow(root, $ref)] : (anyOf ?? oneOf);
  if (Array.isArray(choices)) {
    return choices.flatMap((choice) => alternatives({ ...rest, ...objectOf(choice) }, root, depth + 1));
  }
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => ({ ...rest, const: value }));
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...rest, type })) : [schema];
}

function typeOf({ type, const: value }: JsonObject): Json | undefined {
  if (value === undefined) return type;
  if (value === null || Array.isArray(value)) return value ? 'array' : 'null';
  return Number.isInteger(value) ? 'integer' : typeof value;
}

/** A hand-written schema often says "number" where the server says "integer". */
const kindOf = (schema: JsonObject) => (typeOf(schema) === 'integer' ? 'number' : typeOf(schema));

const differ = (ours: Json | undefined, theirs: Json | undefined) =>
  ours !== undefined && theirs !== undefined && !isDeepStrictEqual(ours, theirs);

class Comparer {
  // Schemas may refer to themselves, so a pair that is still being compared counts as a match.
  private readonly seen = new Map<Json, Map<Json, Comparison>>();

  constructor(
    private readonly rulebook: JsonObject,
    private readonly server: JsonObject,
  ) {}

  compare(ours: Json | undefined, theirs: Json | undefined, path: Path): Comparison {
    if (!isJsonObject(ours) || !isJsonObject(theirs)) return { unlisted: [] };
    const partners = this.seen.get(ours) ?? new Map<Json, Comparison>();
    this.seen.set(ours, partners);
    const known = partners.get(theirs);
    if (known) return known;
    partners.set(theirs, { unlisted: [] });
    const comparison = this.compareChoices(ours, theirs, path);
    partners.set(theirs, comparison);
    return comparison;
  }

  private compareAt(step: string | null, ours: Json | undefined, theirs: Json | undefined, path: Path): Comparison {
    const inner = this.compare(ours, theirs, [...path, step]);
    return { ...inner, unlisted: inner.unlisted.map((rest) => [step, ...rest]) };
  }

  private compareChoices(ours: JsonObject, theirs: JsonObject, path: Path): Comparison {
    const offered = alternatives(theirs, this.server);
    const unlisted: Path[] = [];
    for (const wanted of alternatives(ours, this.rulebook)) {
      const tries = offered.map((other) => this.compareAlternative(wanted, other, path));
      const fit = tries.find((each) => !each.conflict);
      if (!fit) return tries[0] ?? conflict(path, 'takes no value');
      unlisted.push(...fit.unlisted);
    }
    return { unlisted };
  }

  private compareAlternative(ours: JsonObject, theirs: JsonObject, path: Path): Comparison {
    if (differ(kindOf(ours), kindOf(theirs))) return conflict(path, `is now of type ${JSON.stringify(typeOf(theirs))}`);
    if (differ(ours.const, theirs.const)) return conflict(path, `no longer takes ${JSON.stringify(ours.const)}`);
    if (differ(ours.default, theirs.default)) return conflict(path, 'has another default');
    if (!isJsonObject(ours.properties) || !isJsonObject(theirs.properties)) {
      return this.compareAt(null, ours.items, theirs.items, path);
    }
    const [known, offered] = [ours.properties, theirs.properties];
    const unlisted: Path[] = [];
    for (const [name, schema] of Object.entries(known)) {
      if (!Object.hasOwn(offered, name)) {
        if (schema === false || theirs.additionalProperties) continue;
        return conflict([...path, name], 'is no longer an argument');
      }
      const inner = this.compareAt(name, schema, offered[name], path);
      if (inner.conflict) return inner;
      unlisted.push(...inner.unlisted);
    }
    const requires = (schema: JsonObject, name: string) =>
      Array.isArray(schema.required) && schema.required.includes(name);
    for (const name of Object.keys(offered)) {
      if (Object.hasOwn(known, name) || requires(ours, name)) continue;
      if (requires(theirs, name)) return conflict([...path, name], 'is now required');
      unlisted.push([name]);
    }
    return { unlisted };
  }
}

/**
 * Whether the arguments that a rulebook describes still mean the same to the server. The rulebook may be narrower or
 * say less. Bounds and patterns are not compared: a server that tightens one refuses the call itself.
 */
export const compareSchemas = (rulebook: JsonObject, server: JsonObject): Comparison =>
  new Comparer(rulebook, server).compare(rulebook, server, []);

export function uses(value: Json | undefined, [step, ...rest]: Path): boolean {
  if (step === undefined) return true;
  if (step === null) return Array.isArray(value) && value.some((item) => uses(item, rest));
  return isJsonObject(value) && Object.hasOwn(value, step) && uses(value[step], rest);
}
