import { isJsonObject, type Json, parseResultJson } from '@deedgate/contracts';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Reply } from './connector';

const toJson = (value: unknown): Json => parseResultJson(JSON.stringify(value));

/** The library has rounded any long number in structured content. Its twin in the text, if any, still has the digits. */
function structuredOf(structured: unknown, text: string): Json {
  const written = JSON.stringify(structured);
  if (!/\d{16}|e\+\d/.test(written)) return parseResultJson(written);
  try {
    return parseResultJson(JSON.stringify(JSON.parse(text)) === written ? text : written);
  } catch {
    return parseResultJson(written);
  }
}

export function replyOf(answer: CallToolResult): Reply & { text: string } {
  const texts = answer.content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  const text = texts.join('\n');
  const structured = answer.structuredContent === undefined ? undefined : structuredOf(answer.structuredContent, text);
  const result = structured ?? (texts.length === 1 ? parseResultJson(text) : { text });
  const raw = toJson({ ...answer, structuredContent: undefined });
  if (isJsonObject(raw) && structured !== undefined) raw.structuredContent = structured;
  return { text, result, raw };
}
