import { isJsonObject, type Json, textPieces } from '@deedgate/contracts';

/** Each value that holds no other, by its path. A key that could pass for a path is quoted. */
export function leavesOf(value: Json | undefined, path = '', found = new Map<string, Json>()): Map<string, Json> {
  if (Array.isArray(value) && value.length > 0) {
    value.forEach((item, index) => leavesOf(item, `${path}[${index}]`, found));
  } else if (isJsonObject(value) && Object.keys(value).length > 0) {
    for (const [key, item] of Object.entries(value)) {
      const step = /^[\w-]+$/.test(key) ? `${path && '.'}${key}` : `[${JSON.stringify(key)}]`;
      leavesOf(item, path + step, found);
    }
  } else if (value !== undefined) found.set(path, value);
  return found;
}

/** Every key and text in a value. */
function textsOf(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(textsOf);
  if (isJsonObject(value)) return Object.entries(value).flatMap(([key, item]) => [key, ...textsOf(item)]);
  return typeof value === 'string' ? [value] : [];
}

const LONG = { characters: 2000, lines: 30 };

/** What a reader could miss: hidden characters, and the length of a text that runs off the screen. */
export function easilyMissed(value: Json): { hidden: number; longest?: number } {
  const texts = textsOf(value);
  const long = texts.filter((text) => text.length > LONG.characters || text.split('\n').length > LONG.lines);
  return {
    hidden: texts.flatMap(textPieces).filter((piece) => piece.label).length,
    longest: long.length > 0 ? Math.max(...long.map((text) => text.length)) : undefined,
  };
}
