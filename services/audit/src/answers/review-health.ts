import { type ReviewFigures, type ReviewHealth, timestamp } from '@deedgate/contracts';
import type { Vote } from '../trail/vote-table';

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const BUCKETS_MS = [5 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR, 4 * HOUR, DAY, null];
const QUICK_SHOWN = 50;

const isQuick = (quickMs: number) => (vote: Vote) => vote.decision === 'approved' && vote.ms <= quickMs;

function figuresOf(votes: Vote[], quickMs: number): ReviewFigures {
  const times = Float64Array.from(votes, ({ ms }) => ms).sort();
  const nearestRank = (share: number) => times[Math.ceil(share * times.length) - 1] ?? null;
  const approved = votes.filter(({ decision }) => decision === 'approved').length;
  return {
    decisions: votes.length,
    approved,
    rejected: votes.length - approved,
    approval_rate: votes.length > 0 ? approved / votes.length : null,
    median_ms: nearestRank(0.5),
    p90_ms: nearestRank(0.9),
    too_quick: votes.filter(isQuick(quickMs)).length,
  };
}

function groupsOf<Key extends string | number>(votes: Vote[], keyOf: (vote: Vote) => Key): [Key, Vote[]][] {
  const groups = new Map<Key, Vote[]>();
  for (const vote of votes) if (!groups.get(keyOf(vote))?.push(vote)) groups.set(keyOf(vote), [vote]);
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** `all` is oldest first. */
export function reviewHealthOf(all: Vote[], quickMs: number): ReviewHealth {
  const votes = all.filter(({ decision }) => decision !== 'expired');
  const figures = (group: Vote[]) => figuresOf(group, quickMs);
  const buckets = new Map(groupsOf(votes, ({ ms }) => BUCKETS_MS.findIndex((limit) => ms <= (limit ?? Infinity))));
  return {
    quick_ms: quickMs,
    overall: figures(votes),
    expired: all.length - votes.length,
    by_reviewer: groupsOf(votes, (vote) => vote.reviewer).map(([reviewer, group]) => ({ reviewer, ...figures(group) })),
    by_tool: groupsOf(votes, (vote) => vote.tool).map(([tool, group]) => ({ tool, ...figures(group) })),
    by_day: groupsOf(votes, ({ at }) => at - (at % DAY)).map(([day, group]) => ({
      day: timestamp(day).slice(0, 10),
      ...figures(group),
    })),
    time_to_decide: BUCKETS_MS.map((up_to_ms, bucket) => ({ up_to_ms, decisions: buckets.get(bucket)?.length ?? 0 })),
    quick_approvals: votes
      .filter(isQuick(quickMs))
      .slice(-QUICK_SHOWN)
      .reverse()
      .map(({ action_id, reviewer, tool, ms, at }) => ({ action_id, reviewer, tool, ms, at: timestamp(at) })),
  };
}
