import { isJsonObject, type Json, type JsonObject, startOf } from '@deedgate/contracts';
import { packAnswer, storedBytes } from '@deedgate/domain';
import type { Reply } from './connector';

const LEFT_OUT_CHARACTERS = 200;

export function truncated(result: Json, roomBytes: number): Json {
  const own = isJsonObject(result) && Object.keys(result).every((key) => key === 'text' || key === 'truncated');
  let text = own && typeof result.text === 'string' ? result.text : JSON.stringify(result);
  for (;;) {
    const share = roomBytes / storedBytes({ result: { truncated: true, text } });
    if (share >= 1) return { truncated: true, text };
    text = startOf(text, Math.floor(text.length * share * 0.99));
  }
}

/** Whether this is only the start of a result. */
export const isTruncated = (result: Json) =>
  isJsonObject(result) && result.truncated === true && 'text' in result && Object.keys(result).length === 2;

function describeFile(block: JsonObject): string {
  const { mimeType, data, blob, text } = isJsonObject(block.resource) ? block.resource : block;
  const body = data ?? blob ?? text;
  if (typeof body !== 'string') return 'a link';
  const kib = Math.round(Buffer.byteLength(body, body === text ? 'utf8' : 'base64') / 1024);
  return `${typeof mimeType === 'string' ? mimeType : 'a file'} of ${kib} KiB`;
}

/** Of an MCP answer that does not fit: the result, or else the start of the text, and which files were left out. */
function remainsOf(result: Json, { content, structuredContent }: JsonObject, roomBytes: number): Reply {
  const blocks = Array.isArray(content) ? content.filter(isJsonObject) : [];
  const files = blocks.filter(({ type }) => type !== 'text');
  // Without either, the result is the whole text.
  if (files.length === 0 && structuredContent === undefined) return bounded(result, undefined, roomBytes);
  const raw = { left_out: startOf(files.map(describeFile).join(', '), LEFT_OUT_CHARACTERS) };
  if (storedBytes({ result, raw }) <= roomBytes) return { result, raw };
  const text = blocks.flatMap(({ text }) => (typeof text === 'string' ? [text] : [])).join('\n');
  return { result: truncated(blocks.length > 0 ? { text } : result, roomBytes - storedBytes({ raw })), raw };
}

/** A reply as it is stored. */
export function bounded(result: Json, answer: Json | undefined, roomBytes: number): Reply {
  const reply = isJsonObject(answer) ? { result, raw: packAnswer(answer, result) } : { result };
  if (storedBytes(reply) <= roomBytes) return reply;
  return isJsonObject(answer) ? remainsOf(result, answer, roomBytes) : { result: truncated(result, roomBytes) };
}
