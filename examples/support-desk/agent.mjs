// A sample agent, with a script where a model would be. It asks once at each boundary, and holds no key to the desk.

/** `agent` is an `AgentClient`. Gives the three actions, by boundary. */
export async function workOn(agent, { user, stuck, solved }) {
  const runAt = (boundary, input) => agent.run({ user, boundary, input, model: 'scripted' });

  // It may read and advise. Its summary becomes evidence.
  const advice = await runAt('support-only', `Summarise ${solved}`).traced(async (run) => {
    await run.read('read_messages', { id: solved });
    const summary = `On ${solved}, the customer says that the new password works.`;
    return run.support({ summary, suggestions: ['Close the ticket'], confidence: 'high' });
  });

  // It may propose, and a person decides.
  const proposal = await runAt('review-only', `Propose what to do with ${solved}`).traced((run) =>
    run.request(
      'update_ticket_status',
      { id: solved, status: 'closed' },
      { reason: 'The customer confirmed the fix.', evidence_refs: [advice.id] },
    ),
  );

  // It may act. This change can be reversed, so the rulebook's approval is enough.
  const effect = await runAt('effect-bearing', `Put ${stuck} on hold`).traced(async (run) => {
    await run.read('get_ticket', { id: stuck });
    return run.request('update_ticket_status', { id: stuck, status: 'pending' });
  });

  return { 'support-only': advice, 'review-only': proposal, 'effect-bearing': effect };
}
