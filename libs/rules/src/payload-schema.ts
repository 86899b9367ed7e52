import { isJsonObject, type Json, type JsonObject } from '@deedgate/contracts';
import { Ajv, type Options, type ValidateFunction } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { LRUCache } from 'lru-cache';
import { didYouMean } from './patterns-suggest';
import { describeErrors } from './payload-schema-messages';
import { linearRegExp } from './payload-schema-pattern';

/** Says what is wrong with a payload, or nothing when it fits. Never throws. */
export type PayloadCheck = (payload: JsonObject) => string | undefined;

type Dialect = typeof Ajv | typeof Ajv2019 | typeof Ajv2020;

/** Keywords that generators and editors add, and that constrain nothing. */
const ANNOTATION =
  /^(x[-_].*|\$anchor|example|discriminator|externalDocs|xml|enum(Names|Titles|Descriptions)|markdown\w+|(error|deprecation)Message|propertyOrder(ing)?)$/;

const FORMATS: Options['formats'] = {
  ...fullFormats,
  // The stock `url` backtracks for seconds on a few kilobytes, and the stock `byte` passes any text with a blank line.
  url: (text: string) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text),
  byte: (text: string) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
};

const checks = new LRUCache<string, PayloadCheck>({ max: 2000 });
/** Compiling a meta-schema is the slow part of Ajv, so each is compiled once, when first needed. */
const metaValidators = new LRUCache<Dialect, InstanceType<Dialect>>({
  max: 3,
  memoMethod: (Dialect) => new Dialect({ validateFormats: false, code: { optimize: false } }),
});

/** Throws an Error that says what is wrong with the schema. */
export function compilePayloadSchema(schema: JsonObject): PayloadCheck {
  const key = JSON.stringify(schema);
  const known = checks.get(key);
  if (known) return known;
  const validate = compile(schema);
  const check: PayloadCheck = (payload) => {
    try {
      return validate(payload) ? undefined : describeErrors('payload', validate.errors);
    } catch {
      return 'payload could not be checked against the schema; send a simpler one';
    }
  };
  checks.set(key, check);
  return check;
}

function compile({ $schema, ...schema }: JsonObject): ValidateFunction {
  if ('$async' in schema) throw new Error('"$async" is not JSON Schema. Remove it.');
  const Dialect = dialectOf($schema, schema);
  const ajv: InstanceType<Dialect> = new Dialect({
    meta: false,
    validateSchema: false,
    strict: false,
    strictSchema: 'log',
    logger: { log: ignore, error: ignore, warn: (message) => refuseUnknownKeyword(String(message), ajv) },
    ownProperties: true,
    multipleOfPrecision: 6,
    formats: { ...otherFormats(schema), ...FORMATS },
    code: { regExp: linearRegExp },
  });
  // Ajv's own compares every pair of items.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must not hold the same item twice' },
    validate: (unique: boolean, items: Json[]) =>
      !unique || new Set(items.map((item) => JSON.stringify(item, sortKeys))).size === items.length,
  });
  return ajv.compile(schema);
}

const sortKeys = (_: string, value: unknown) =>
  isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

function ignore(): void {}

/** A schema that names no dialect is 2020-12, as in MCP, unless only draft-07 can read it. */
function dialectOf(uri: Json | undefined, schema: JsonObject): Dialect {
  let candidates: Dialect[] = [Ajv2020, Ajv];
  if (typeof uri === 'string' && /draft-0[467]/.test(uri)) candidates = [Ajv];
  else if (typeof uri === 'string' && uri.includes('2019-09')) candidates = [Ajv2019];
  else if (uri !== undefined && !(typeof uri === 'string' && uri.includes('2020-12'))) {
    throw new Error('"$schema" names an unknown dialect. Use draft-07, 2019-09 or 2020-12, or leave it out.');
  }
  let errors;
  for (const Dialect of candidates) {
    const meta = metaValidators.memo(Dialect);
    if (meta.validateSchema(schema) === true) return Dialect;
    errors ??= meta.errors;
  }
  throw new Error(`${describeErrors('schema', errors)}.`);
}

function refuseUnknownKeyword(warning: string, ajv: InstanceType<Dialect>): void {
  const keyword = /unknown keyword: "(.*)"$/.exec(warning)?.[1];
  if (keyword === undefined || ANNOTATION.test(keyword)) return;
  const mend = didYouMean(keyword, Object.keys(ajv.RULES.keywords));
  throw new Error(
    `Unknown keyword "${keyword}".${mend || ' Put fields under "properties", and start a note of your own with "x-".'}`,
  );
}

/** JSON Schema makes a format that the validator does not know, such as pydantic's `path`, a mere note. */
function otherFormats(node: Json, found: Record<string, true> = {}): Record<string, true> {
  if (isJsonObject(node) && typeof node.format === 'string') found[node.format] = true;
  if (typeof node === 'object' && node !== null) for (const child of Object.values(node)) otherFormats(child, found);
  return found;
}
