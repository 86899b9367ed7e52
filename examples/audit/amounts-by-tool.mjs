// Sums the `amount` of the effects that succeeded, for each tool. Payloads are sealed, so this needs the running gate.
//   deedgate audit project examples/audit/amounts-by-tool.mjs

export const initial = { amounts: new Map(), totals: new Map(), unreadable: 0 };

export function reduce(state, { type, stream, data, secret }) {
  if (type === 'action.requested' && data.kind === 'effect') state.amounts.set(stream, secret?.payload.amount);
  // A reviewer may have changed the amount.
  if (type === 'action.edited') state.amounts.set(stream, secret?.payload.amount);
  if (type === 'effect.recorded' && data.result === 'succeeded') {
    const amount = state.amounts.get(stream);
    if (typeof amount === 'number')
      state.totals.set(data.effect_type, (state.totals.get(data.effect_type) ?? 0) + amount);
    else if (!secret) state.unreadable++;
    state.amounts.delete(stream);
  }
  return state;
}

export const result = ({ totals, unreadable }) => ({ totals, unreadable });
