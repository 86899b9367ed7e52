import { isJsonObject, type Json, type JsonObject } from '@deedgate/contracts';

// An MCP server's answer is stored beside the result that was drawn from it, and often says everything twice itself.
// So `structuredContent`, which is the result, is stored as `true`, and a block's string that the result holds as a
// `Source`. The protocol allows only a string in those places, so a server cannot send a Source of its own.

/** A string in the result, or the whole result as JSON. */
type Source = { path: string[] } | { indent: number };

/** Anything shorter takes no more room than its Source. */
const SHORTEST = 128;

/** Replaces the field of each block that holds its text or its file. */
function mapBodies(blocks: Json[], change: (body: Json) => Json): Json[] {
  const within = (holder: JsonObject, field: string) =>
    holder[field] === undefined ? holder : { ...holder, [field]: change(holder[field]) };
  return blocks.map((block) => {
    if (!isJsonObject(block)) return block;
    const { type, resource } = block;
    if (type === 'text') return within(block, 'text');
    if (type === 'image' || type === 'audio') return within(block, 'data');
    if (type !== 'resource' || !isJsonObject(resource)) return block;
    return { ...block, resource: within(resource, 'text' in resource ? 'text' : 'blob') };
  });
}

function sourcesIn(result: Json): Map<string, Source> {
  const sources = new Map<string, Source>();
  const path: string[] = [];
  const visit = (value: Json): void => {
    if (typeof value === 'string' && value.length >= SHORTEST) sources.set(value, { path: [...path] });
    if (typeof value !== 'object' || value === null) return;
    for (const [key, inner] of Object.entries(value)) {
      path.push(key);
      visit(inner);
      path.pop();
    }
  };
  visit(result);
  return sources;
}

/** The answer as it is stored, without what `result` holds. */
export function packAnswer(answer: JsonObject, result: Json): Json {
  if (!Array.isArray(answer.content)) return answer;
  const sources = sourcesIn(result);
  const tried = new Set<number>();
  const content = mapBodies(answer.content, (body) => {
    if (typeof body !== 'string' || body.length < SHORTEST) return body;
    const indent = /^[[{]\n?( {0,4})/.exec(body)?.[1]?.length;
    if (indent !== undefined && !tried.has(indent)) {
      tried.add(indent);
      sources.set(JSON.stringify(result, null, indent), { indent });
    }
    return sources.get(body) ?? body;
  });
  return { ...answer, content, ...(answer.structuredContent != null && { structuredContent: true }) };
}

const child = (value: Json, key: Json): Json =>
  (Array.isArray(value) ? value[Number(key)] : isJsonObject(value) && typeof key === 'string' ? value[key] : null) ??
  null;

/** The answer as the server gave it. */
export function unpackAnswer(stored: Json, result: Json): Json {
  if (!isJsonObject(stored) || !Array.isArray(stored.content)) return stored;
  const content = mapBodies(stored.content, (body) => {
    if (!isJsonObject(body)) return body;
    return Array.isArray(body.path)
      ? body.path.reduce(child, result)
      : JSON.stringify(result, null, Number(body.indent));
  });
  return { ...stored, content, ...(stored.structuredContent === true && { structuredContent: result }) };
}
