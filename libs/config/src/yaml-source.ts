import { LIMITS } from '@deedgate/contracts';
import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  visit,
} from 'yaml';
import { ConfigError, fileError, type Path, type Position } from './problems';

export const MAX_FILE_BYTES = 1024 * 1024;
export const TOO_LARGE = 'The file is larger than 1 MiB. Check that it is the configuration, or shorten it.';
const MAX_ALIASES = 2000;
const MAX_VALUES = 500_000;

const QUOTE = 'Check the indentation, and put double quotes around an expression or a "${NAME}"';
const TAG = 'YAML reads a leading "!" as a tag. Put double quotes around the value.';
const TOO_DEEP = `Values are nested over ${LIMITS.depth} deep, or aliases repeat too much. Write it more plainly.`;

const PASTED = /^```|^ *\u00A0|:\u00A0/gm;
const PASTED_ADVICE = 'A no-break space or a ``` line was pasted from a page. Type plain spaces, and remove the fence.';

/** The parser's own messages quote the file, which may hold a secret. */
const YAML_ERRORS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'YAML does not allow tabs for indentation. Use spaces.',
  BAD_DQ_ESCAPE: 'A backslash in double quotes starts an escape. Write it twice, or put the text in a "|" block.',
  BAD_INDENT: 'This line is out of step with those around it, or a bracket above is open. Align it, or close that.',
  MISSING_CHAR: `A quote, bracket, comma, colon or space is missing near here. ${QUOTE}.`,
  MULTIPLE_DOCS: 'The file holds a second YAML document. Remove this "---".',
  NON_STRING_KEY: `A key must be plain text. ${QUOTE}.`,
  RESOURCE_EXHAUSTION: TOO_DEEP,
  TAG_RESOLVE_FAILED: TAG,
};

export interface YamlSource {
  value: unknown;
  /** Where a key or value stands; for one that is not in the file, the nearest key that is. */
  locate: (path: Path, part: 'key' | 'value') => Position;
  /** A scalar as it was typed, such as `007` for the number 7. */
  typedAt: (path: Path) => string | undefined;
  /** Faults that leave the rest readable. */
  duplicates: { line: number; column: number; message: string }[];
}

export function readYaml(text: string, fileName: string): YamlSource {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw fileError(fileName, TOO_LARGE);
  const lineCounter = new LineCounter();
  const options = { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false, stringKeys: true };
  const source = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const document = parseDocument(source, options);
  const at = (offset = 0): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  // After a fault in the structure the parser has lost its way, and what else it says is mostly an echo.
  const firstAndSure = document.errors.filter(({ code }, index) => index === 0 || /^(TAB|BAD_DQ)_/.test(code));
  const errors = firstAndSure.map(({ code, pos }) => ({
    offset: pos[0],
    message: YAML_ERRORS[code] ?? `This is not valid YAML. ${QUOTE}.`,
  }));
  const pasted = Array.from(source.matchAll(PASTED), ({ index }) => ({ offset: index, message: PASTED_ADVICE }));
  const { faults, duplicates } =
    errors.length > 0 ? { faults: pasted.length > 0 ? pasted : errors, duplicates: [] } : inspect(document);
  const placed = (list: Fault[]) => list.map(({ offset, message }) => ({ ...at(offset), message }));
  if (faults.length > 0) throw new ConfigError(fileName, placed([...faults, ...duplicates]));
  const find = finder(document);
  return {
    value: plainValue(document, fileName),
    duplicates: placed(duplicates),
    locate(path, part) {
      const { key, node, exact } = find(path);
      const useValue = exact && part === 'value' && isScalar(node) && node.source !== '';
      return at(offsetOf(useValue ? node : (key ?? node)));
    },
    typedAt(path) {
      const { node, exact } = find(path);
      return exact && isScalar(node) ? node.source : undefined;
    },
  };
}

interface Fault {
  offset: number | undefined;
  message: string;
}

const offsetOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);
const keyText = ({ key }: Pair) => (isScalar(key) ? (key.source ?? '') : '');

/** Finds what YAML allows but would misread. The parser's own search for duplicate keys is quadratic. */
function inspect(document: Document): { faults: Fault[]; duplicates: Fault[] } {
  const faults: Fault[] = [];
  const duplicates: Fault[] = [];
  const anchors = new Set<string>();
  let aliases = 0;
  visit(document, {
    Node(_, node, ancestors) {
      const fault = (message: string) => faults.push({ offset: offsetOf(node), message });
      if (ancestors.length > 2 * LIMITS.depth + 2 || (isAlias(node) && ++aliases > MAX_ALIASES)) {
        fault(TOO_DEEP);
        return visit.BREAK;
      }
      if (node.tag && node.tag !== 'tag:yaml.org,2002:str') fault(TAG);
      if (node.anchor) anchors.add(node.anchor);
      if (isAlias(node) && !anchors.has(node.source)) {
        fault('YAML reads a leading "*" as an alias, and no such anchor stands above. Put quotes around the value.');
      }
      const keys = new Set<string>();
      for (const pair of isMap(node) ? node.items : []) {
        const message = 'This key is a duplicate of one above it. Remove one, or merge the two.';
        if (keys.has(keyText(pair))) duplicates.push({ offset: offsetOf(pair.key), message });
        keys.add(keyText(pair));
      }
      return undefined;
    },
  });
  return { faults, duplicates };
}

function plainValue(document: Document, fileName: string): unknown {
  let budget = MAX_VALUES;
  const fits = (value: unknown, depth: number): boolean =>
    --budget > 0 &&
    depth <= LIMITS.depth &&
    (typeof value !== 'object' || value === null || Object.values(value).every((item) => fits(item, depth + 1)));
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    throw fileError(fileName, 'Aliases repeat too much, or a "<<" names no mapping. Write the values out.');
  }
  if (!fits(value, 0)) throw fileError(fileName, TOO_DEEP);
  return value;
}

/** Follows a path as far as the file has it, through aliases and merged mappings. */
function finder(document: Document) {
  const resolve = (node: unknown) => (isAlias(node) ? node.resolve(document) : node);
  const indexes = new Map<unknown, Map<string, Pair>>();
  function pairsOf(node: unknown): Map<string, Pair> {
    let pairs = indexes.get(node);
    if (pairs) return pairs;
    pairs = new Map(isMap(node) ? node.items.map((pair) => [keyText(pair), pair]) : []);
    indexes.set(node, pairs);
    const merged = resolve(pairs.get('<<')?.value);
    for (const source of isSeq(merged) ? merged.items : [merged]) {
      for (const [name, pair] of pairsOf(resolve(source))) if (!pairs.has(name)) pairs.set(name, pair);
    }
    return pairs;
  }
  return (path: Path): { key: unknown; node: unknown; exact: boolean } => {
    let [key, node]: unknown[] = [undefined, document.contents];
    for (const step of path) {
      if (step === 0 && !isSeq(node)) continue; // One value stands for a list of one.
      const next = isSeq(node) ? { key: undefined, value: node.items[Number(step)] } : pairsOf(node).get(String(step));
      if (next?.value === undefined) return { key, node, exact: false };
      [key, node] = [next.key, resolve(next.value)];
    }
    return { key, node, exact: true };
  };
}
