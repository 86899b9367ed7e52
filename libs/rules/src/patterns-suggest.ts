import { distance } from 'fastest-levenshtein';

/** The known name that an unknown one is most likely a slip for. */
export function closestName(unknown: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.min(unknown.length, Math.max(3, Math.ceil(unknown.length / 3) + 1), 6);
  for (const name of known) {
    const edits = distance(unknown.slice(0, 256).toLowerCase(), name.toLowerCase());
    if (edits < least) [best, least] = [name, edits];
  }
  return best;
}

/** ` Did you mean "x"?`, or nothing when no known name is close. */
export function didYouMean(unknown: string, known: Iterable<string>): string {
  const best = closestName(unknown, known);
  return best === undefined ? '' : ` Did you mean "${best}"?`;
}
