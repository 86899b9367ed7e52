import { callOf, closingAfterEach, connect, PATIENT } from '../support/providers/harness';
import { faultsFor, WORLDS } from '../support/providers/matrix';
import { eventually } from '../support/wait';

const keep = closingAfterEach();

describe.each(Object.keys(WORLDS))('%s', (name) => {
  let world;
  let calls = 0;
  const nextCall = () => callOf(world.tool, world.payload(++calls));
  beforeAll(async () => (world = await WORLDS[name]()));
  afterEach(() => world.proxy.heal());
  afterAll(() => world.close());

  /** On a loaded machine a short timeout may pass before the request is written, and then a longer one is needed. */
  async function callUntilLate(connector) {
    for (let timeoutMs = 300; ; timeoutMs *= 3) {
      const outcome = await connector.call(nextCall(), timeoutMs);
      await eventually(() => expect(world.proxy.struck()).toBe(true), timeoutMs * 5).catch(() => {});
      if (world.proxy.struck()) return outcome;
    }
  }

  test.each(faultsFor(name))('$fault: $kind, with $effects effects', async ({ fault, kind, effects }) => {
    const connector = await keep(connect(world.entry));
    expect(await connector.call(nextCall(), PATIENT)).toMatchObject({ kind: 'done' });
    const before = await world.effects();

    await world.proxy.inject(fault);
    const outcome = await (fault === 'slow reply' ? callUntilLate(connector) : connector.call(nextCall(), PATIENT));
    expect(outcome).toMatchObject({ kind, error: expect.stringMatching(/\w/) });
    if (fault === 'throttled' && name !== 'smtp') expect(outcome.retryAfterMs).toBe(1000);
    await eventually(async () => expect(await world.effects()).toBe(before + effects));

    await world.proxy.heal();
    expect(await connector.call(nextCall(), PATIENT)).toMatchObject({ kind: 'done' });
    expect(await world.effects()).toBe(before + effects + 1);
  });

  test('describing a call has no effect and shows no secret', async () => {
    const connector = await keep(connect(world.entry));
    const before = await world.effects();
    const described = connector.describe(nextCall());
    expect(described).not.toHaveProperty('error');
    expect(JSON.stringify(described)).not.toContain(world.secret);
    expect(await world.effects()).toBe(before);
  });

  if (name === 'webhook') return;
  test('an unknown operation is refused', async () => {
    const connector = await keep(connect(world.entry));
    expect(await connector.call(callOf('constructor', {}), PATIENT)).toMatchObject({ kind: 'refused' });
  });
});
