import { awaitsPerson, isOpen } from 'deedgate/sdk';

/** The agent and the lead, for `play`, as SDK clients. This lead approves whatever comes. */
export const overHttp = (agent, lead) => ({
  async submit(request) {
    const action = await agent.submit(request, { wait: 55 });
    return isOpen(action.status) && !awaitsPerson(action.status) ? agent.settled(action.id) : action;
  },
  async approve(action) {
    await lead.approve(action, { release: action.gate_level === 'do-not-auto-execute' });
    return agent.settled(action.id);
  },
});
