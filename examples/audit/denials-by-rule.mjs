// Which rules deny most? This reads only `data`, so it gives the same answer on an export and after an erasure.
//   deedgate audit project examples/audit/denials-by-rule.mjs [--export log.jsonl]

export const initial = new Map();

export function reduce(counts, { type, data }) {
  if (type !== 'action.assessed' || !data.denial) return counts;
  const rule = data.denial.rule ?? data.denial.code;
  return counts.set(rule, (counts.get(rule) ?? 0) + 1);
}

export const result = (counts) =>
  [...counts].map(([rule, denials]) => ({ rule, denials })).sort((a, b) => b.denials - a.denials);
