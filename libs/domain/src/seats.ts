import type { ReviewRecord, Seats } from '@deedgate/contracts';
import { type ActionState, termsOf } from './action-state';

type Voter = Pick<ReviewRecord, 'reviewer_kind' | 'reviewer_roles'>;

/** The roles that can fill these seats: their own, and the one escalated to if they are the tool's. */
function rolesFor(state: ActionState, seats: Seats): string[] {
  const { escalatedTo } = state;
  return escalatedTo && seats.role === termsOf(state)?.reviewer_role ? [seats.role, escalatedTo] : [seats.role];
}

export const seatsOf = (state: ActionState) => termsOf(state)?.requirements.seats ?? [];

function mayFill(state: ActionState, voter: Voter, seats: Seats): boolean {
  if (voter.reviewer_kind === 'policy') return false;
  if (voter.reviewer_kind === 'service' && (seats.people_only || seats.quorum > 1)) return false;
  return rolesFor(state, seats).some((role) => voter.reviewer_roles.includes(role));
}

/**
 * How many seats these voters fill, one each. Someone with two roles moves over when that makes room for another, so
 * the order of the votes does not matter.
 */
function seatsFilled(state: ActionState, voters: Voter[]): number {
  const rows = seatsOf(state).map((seats) => ({ seats, sitting: new Set<Voter>() }));
  function seat(voter: Voter, tried: Set<Seats>): boolean {
    return rows.some(({ seats, sitting }) => {
      if (tried.has(seats) || !mayFill(state, voter, seats)) return false;
      tried.add(seats);
      if (sitting.size >= seats.quorum) {
        const moved = [...sitting].find((other) => seat(other, tried));
        if (!moved) return false;
        sitting.delete(moved);
      }
      return sitting.add(voter);
    });
  }
  return voters.filter((voter) => seat(voter, new Set())).length;
}

/** One approval for each reviewer, on the current digest. */
function approvers(state: ActionState): Voter[] {
  const digest = termsOf(state)?.digest;
  const approvals = state.counted.filter((review) => review.decision === 'approved' && review.digest === digest);
  return [...new Map(approvals.map((review) => [review.reviewer_id, review])).values()];
}

export function hasQuorum(state: ActionState): boolean {
  const needed = seatsOf(state).reduce((total, { quorum }) => total + quorum, 0);
  return needed === 0 || seatsFilled(state, approvers(state)) === needed;
}

/** The roles in which one more person's approval would fill a seat. */
export function openRoles(state: ActionState): string[] {
  const voters = approvers(state);
  const filled = seatsFilled(state, voters);
  return requiredRoles(state).filter(
    (role) => seatsFilled(state, [...voters, { reviewer_kind: 'person', reviewer_roles: [role] }]) > filled,
  );
}

export const requiredRoles = (state: ActionState) => [
  ...new Set(seatsOf(state).flatMap((seats) => rolesFor(state, seats))),
];
