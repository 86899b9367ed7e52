// What the simulation's rulebooks and people are meant to say, written by hand so that no code is shared with the gate.

export const ROLES = {
  ann: ['lead'],
  lead: ['lead'],
  both: ['lead', 'finance'],
  treasurer: ['finance'],
  manager: ['manager'],
  operator: ['operator'],
  screener: ['lead'],
};
export const LIMIT = { max: 100, windowMs: 30_000 };
const SPENDS = ['add_points', 'credit', 'refund'];

export const costOf = (rulebook, { tool, payload }) =>
  SPENDS.includes(tool) ? payload.amount + (rulebook === 'strict' ? 20 : 0) : 0;

export const connectorOf = (rulebook, tool) =>
  tool === 'refund' || (rulebook === 'moved' && SPENDS.includes(tool)) ? 'bank' : 'desk';

export const needsRelease = (tool) => tool === 'refund' || tool === 'take_back';

export const isDenied = (rulebook, { tool, payload }) =>
  rulebook === 'strict' && tool === 'set_status' && payload.status === 'pending';

export function isGranted(rulebook, send, ticketStatus) {
  if (send.tool === 'set_status') return ticketStatus !== undefined && ticketStatus !== 'locked';
  if (SPENDS.includes(send.tool)) return send.payload.amount <= 80 && costOf(rulebook, send) >= 0;
  return send.tool === 'post_note';
}

/** One entry for each approval that is needed. `wary` is any reason for a person that the tool itself does not give. */
export function seatsFor(rulebook, { tool, payload }, { wary, askedRole }) {
  const seats = [];
  if (wary || ['credit', 'post_note', 'refund'].includes(tool)) seats.push({ role: 'lead' });
  else if (tool === 'set_status' && payload.status === 'closed') seats.push({ role: 'lead', orService: true });
  if (tool === 'refund') seats.push({ role: 'lead' });
  const large = (tool === 'refund' || tool === 'add_points') && payload.amount > 60;
  if (large || askedRole === 'finance' || (tool === 'credit' && rulebook === 'strict')) seats.push({ role: 'finance' });
  return seats;
}

/** Tries every way of giving each seat to a different voter. */
export function canFill([seat, ...others], voters, escalated) {
  if (!seat) return true;
  return voters.some((voter) => {
    const fits = ROLES[voter].includes(seat.role) || (escalated && seat.role === 'lead' && voter === 'manager');
    const rest = voters.filter((other) => other !== voter);
    return fits && (voter !== 'screener' || seat.orService) && canFill(others, rest, escalated);
  });
}
