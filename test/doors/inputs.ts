import fc from 'fast-check';

/** The same cases on every run. DOORS_SEED tries others, and DOORS_TIMES tries that many times as many. */
export const seeded = (numRuns) => ({
  seed: Number(process.env.DOORS_SEED ?? 1),
  numRuns: numRuns * Number(process.env.DOORS_TIMES ?? 1),
  endOnFailure: true,
});

const AWKWARD = ['', ' ', '\0', '\r\n', 'é', '😀', '%', "'", '"', '\\', '*', '-1', '1e9', 'null', '${X}'];
const INHERITED = ['__proto__', 'constructor', 'toString', 'toJSON'];

export const text = fc.oneof(
  fc.constantFrom(...AWKWARD, ...INHERITED, `act_${'0'.repeat(32)}`, 'x'.repeat(257), '9'.repeat(15)),
  fc.string({ unit: 'binary' }),
);

export const json = fc.oneof(
  text,
  fc.constantFrom(null, true, 0, -1, 0.5, 1e21, 1e308, [], {}, '\ud83d'),
  fc.jsonValue({ maxDepth: 3 }),
);

function pathsIn(value, path = []) {
  const inner = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  return [path, ...inner.flatMap((key) => pathsIn(value[key], [...path, key]))];
}

function withPart(value, [key, ...rest], change) {
  if (key === undefined) return change(value);
  const part = withPart(value[key], rest, change);
  return Array.isArray(value) ? value.with(Number(key), part) : { ...value, [key]: part };
}

/** A valid value with one part replaced, left out, or given a further key. */
export const nearly = (valid) =>
  fc
    .tuple(
      fc.constantFrom(...pathsIn(valid)),
      fc.oneof(
        json.map((other) => () => other),
        text.map((other) => () => other),
        fc.constant(() => undefined),
        fc.tuple(text, json).map(([key, other]) => (part) => ({ ...part, [key]: other })),
      ),
    )
    .map(([path, change]) => withPart(valid, path, change) ?? null);

/** A file or message with a few bytes replaced, added or lost, or its end cut off. */
export const damaged = (whole) => {
  const bytes = Buffer.from(whole);
  const marks = fc.constantFrom(...'\t\n\r :-,#&*!|>?{}[]"\'').map(Buffer.from);
  return fc
    .tuple(fc.nat(bytes.length), fc.constantFrom(0, 1, 5, Infinity), fc.oneof(marks, fc.uint8Array({ maxLength: 4 })))
    .map(([at, lost, added]) => Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + lost)]));
};

/** The bytes of a JSON message that is valid, nearly so, damaged, or anything at all. */
export const bodiesLike = (valid) =>
  fc.oneof(
    { weight: 2, arbitrary: fc.constant(Buffer.from(JSON.stringify(valid))) },
    { weight: 6, arbitrary: nearly(valid).map((value) => Buffer.from(JSON.stringify(value))) },
    { weight: 1, arbitrary: damaged(JSON.stringify(valid)) },
    { weight: 1, arbitrary: fc.uint8Array().map((bytes) => Buffer.from(bytes)) },
  );

/** What Node lets a header hold. */
export const headerValue = text.map((value) =>
  Buffer.from(value)
    .toString('latin1')
    .replace(/[^ -~\x80-\xff]/g, ''),
);
