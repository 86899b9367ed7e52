import { startTestGate } from '../support/gate';
import { faultsFor, WORLDS } from '../support/providers/matrix';
import { eventually } from '../support/wait';

const RECORD = { connector: 'world', risk: 'external-side-effect', reversibility: 'irreversible' };

/** What the gate concludes from a fault that meets the first attempt, and how many effects there are in the end. */
function expected(name, { kind, effects }) {
  if (kind === 'not_sent') return ['succeeded', 1];
  if (kind === 'refused') return ['failed', 0];
  if (name === 'stripe') return ['succeeded', 1]; // Sent again under the same key.
  const canLookUp = name === 'slack' || name.startsWith('github');
  return [canLookUp && effects === 1 ? 'succeeded' : 'unknown', effects];
}

describe.each(Object.keys(WORLDS))('%s, through the whole gate', (name) => {
  let world, gate;
  beforeEach(async () => {
    world = await WORLDS[name]();
    gate = await startTestGate((config) => {
      config.connectors = { world: world.entry };
      config.tools = {
        [world.tool]: { ...(world.tool === 'record' && RECORD), timeout: '2s', review: { role: 'support-lead' } },
      };
      config.policy = { grants: [{ id: 'all', agents: ['agent'], tools: [world.tool] }] };
    });
  });
  afterEach(async () => {
    await gate.close();
    await world.close();
  });

  test.each(faultsFor(name))('$fault', async (fault) => {
    const action = await gate.submit(world.tool, world.payload(1), { required_reviewer_role: 'support-lead' });
    await world.proxy.inject(fault.fault);
    await gate.approve(action, { release: true, wait: 0 });
    await eventually(async () => {
      const types = (await gate.runtime.actions.history(action.id)).map(({ type }) => type);
      expect(types.some((type) => type === 'effect.deferred' || type === 'effect.recorded')).toBe(true);
    });
    await world.proxy.heal();

    const settled = await gate.settled(action);
    expect([settled.status, await world.effects()]).toEqual(expected(name, fault));
    expect(JSON.stringify([settled, gate.logs])).not.toContain(world.secret);
  });
});
