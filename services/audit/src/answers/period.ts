const DAY_MS = 86_400_000;

/** Both ends count, and a bare date stands for its whole day. */
export const periodOf = ({ since, until }: { since?: string; until?: string }) => ({
  since: since === undefined ? undefined : Date.parse(since),
  until: until === undefined ? undefined : Date.parse(until) + (until.includes('T') ? 0 : DAY_MS - 1),
});
