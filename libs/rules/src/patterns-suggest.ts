import { distance } from 'fastest-levenshtein';

/** ` Did you mean "x"?` when a known name is close to the unknown one; otherwise nothing. */
export function didYouMean(unknown: string, known: Iterable<string>): string {
  let best: string | undefined;
  let least = Math.min(unknown.length, Math.max(3, Math.ceil(unknown.length / 3) + 1), 6);
  for (const name of known) {
    const edits = distance(unknown.slice(0, 256).toLowerCase(), name.toLowerCase());
    if (edits < least) [best, least] = [name, edits];
  }
  return best === undefined ? '' : ` Did you mean "${best}"?`;
}
