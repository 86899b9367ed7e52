import { LIMITS } from '@deedgate/contracts';
import { fewAtATime } from '@deedgate/ledger';

/**
 * One page of a list, from up to `limit + 1` numbered rows. It ends early once it is large, so that what its items
 * hold cannot exhaust the gate or the reader. A row that gives no item is passed over.
 */
export async function pageOf<Row extends { seq: number }, Item>(
  rows: Row[],
  limit: number,
  itemOf: (row: Row) => Promise<Item | undefined>,
): Promise<{ items: Item[]; next: string | null }> {
  const items: Item[] = [];
  let taken = 0;
  let size = 0;
  for await (const item of fewAtATime(rows.slice(0, limit), itemOf)) {
    taken++;
    if (item === undefined) continue;
    items.push(item);
    size += JSON.stringify(item).length;
    if (size > LIMITS.pageCharacters) break;
  }
  return { items, next: taken < rows.length ? String(rows[taken - 1]?.seq) : null };
}
