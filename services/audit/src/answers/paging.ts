import { pageOf } from '@deedgate/runtime';

/** One page of rows that are numbered, and listed newest first. */
export async function newestFirst<Row extends { seq: number }, Item>(
  { cursor, limit }: { cursor?: string; limit: number },
  search: (before: number | undefined, limit: number) => Promise<Row[]>,
  itemOf: (row: Row) => Promise<Item | undefined>,
) {
  return pageOf(await search(cursor === undefined ? undefined : Number(cursor), limit + 1), limit, itemOf);
}
