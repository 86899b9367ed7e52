import { isJsonObject, isPlainJson, type Json, jsonIn, parseResultJson } from '@deedgate/contracts';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Reply } from './connector';

const toJson = (value: unknown): Json => (isPlainJson(value) ? value : parseResultJson(JSON.stringify(value)));

/** The library has rounded any long number in structured content. Its twin in the text, if any, still has the digits. */
function structuredOf(structured: unknown, text: string): Json {
  if (isPlainJson(structured)) return structured;
  const written = JSON.stringify(structured);
  return parseResultJson(JSON.stringify(jsonIn(text)) === written ? text : written);
}

export function replyOf({ structuredContent, ...answer }: CallToolResult): Reply & { text: string } {
  const texts = answer.content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  const text = texts.join('\n');
  const structured = structuredContent === undefined ? undefined : structuredOf(structuredContent, text);
  const result = structured ?? (texts.length === 1 ? parseResultJson(text) : { text });
  const raw = toJson(answer);
  if (isJsonObject(raw) && structured !== undefined) raw.structuredContent = structured;
  return { text, result, raw };
}
