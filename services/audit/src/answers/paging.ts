/** One page of rows that are numbered, and listed newest first. */
export async function pageOf<Row extends { seq: number }>(
  { cursor, limit }: { cursor?: string; limit: number },
  search: (before: number | undefined, limit: number) => Promise<Row[]>,
): Promise<{ rows: Row[]; next: string | null }> {
  const found = await search(cursor === undefined ? undefined : Number(cursor), limit + 1);
  const rows = found.slice(0, limit);
  return { rows, next: found.length > limit ? String(rows.at(-1)?.seq) : null };
}
