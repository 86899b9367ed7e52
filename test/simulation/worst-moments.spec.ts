import { effectFact } from '@deedgate/domain';
import { Assessor, Reservations } from '@deedgate/policy';
import { keyLivesAt } from '../../services/execution/src/outcomes';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';

// Races that take the simulation many schedules to reach, each staged by hand on the real gate.

const OVERDUE_MS = 11_000;

const gate = useGate(
  ({ connectors, tools }) => {
    connectors.desk.max_attempts = 1;
    tools.update_ticket_status.observe.args.as_of = 'string(now)';
    tools.update_ticket_status.verify.when = 'true';
    tools.update_ticket_status.undo.args.id = 'result.id';
  },
  { env: { DEEDGATE_RECOVERY_SWEEPS: 'on' } },
);

afterEach(() => jest.restoreAllMocks());

/** Stages the next append that holds an event of this type. Resolves once `stage` is through. */
function around(type, stage) {
  const { store } = gate.runtime;
  const append = store.append.bind(store);
  return new Promise((done) => {
    const spy = jest.spyOn(store, 'append').mockImplementation(async (stream, revision, events, after) => {
      if (!events.some((event) => event.type === type)) return append(stream, revision, events, after);
      spy.mockRestore();
      await after;
      return stage(() => append(stream, revision, events, after)).finally(done);
    });
  });
}

const before = (type, deed) => around(type, (append) => deed().then(append));
const halt = () => gate.post('operator', '/v1/control/halt', { reason: 'A test.' });
const resume = () => gate.post('operator', '/v1/control/resume', { reason: 'A test.' });
const indexed = () => gate.runtime.useOpenActions().caughtUp();

async function changeRules(change) {
  const rulebook = structuredClone((await gate.runtime.control.current()).rulebook);
  change(rulebook);
  return gate.runtime.control.apply('config', rulebook);
}

describe('between the check and the claim', () => {
  test('a new denial stops the effect', async () => {
    const tag = unique();
    const denial = { id: tag, agents: ['*'], tools: ['add_tag'], when: `args.tag == '${tag}'` };
    void before('effect.started', () => changeRules(({ policy }) => policy.denials.push(denial)));
    const action = await gate.submit('add_tag', { tag });
    expect(action.status).toBe('denied');
    expect(gate.receiver.effectsOf(action)).toEqual([]);
  });

  test('a halt holds the effect, also on its last try', async () => {
    void before('effect.started', halt);
    const action = await gate.submit('add_tag', { tag: unique() }, { wait: 0 });
    await eventually(async () => expect((await gate.look(action)).blocked_by).toBe('halt'));
    await resume();
    expect((await gate.settled(action)).status).toBe('succeeded');
    expect(gate.receiver.effectsOf(action)).toHaveLength(1);
  });
});

describe('the sweep takes up', () => {
  test('a hold that landed after its halt had ended, and whose writer heard nothing back', async () => {
    const action = await gate.submit('post_note', { text: unique() });
    await halt();
    const staged = around('effect.held', async (append) => {
      await resume();
      await indexed();
      await append();
      throw new Error('The connection was lost');
    });
    await gate.approve(action, { wait: 0 });
    await staged;
    await indexed();
    gate.travel(OVERDUE_MS);
    expect((await gate.settled(action)).status).toBe('succeeded');
  });

  test('an undo that was called failed and succeeded after all', async () => {
    const effect = await gate.submit('add_tag', { tag: unique() });
    gate.receiver.on('remove_tag', (_, response) => void response.writeHead(400).end());
    const undo = await gate.post('lead', `/v1/actions/${effect.id}/undo?wait=30`);
    expect(undo.status).toBe('failed');
    await indexed();

    const staged = around('action.undone', () => Promise.reject(new Error('The connection was lost')));
    const { actions, now } = gate.runtime;
    await actions.update(undo.id, 'execution', (state) => [effectFact(state, 'succeeded', now(), {})]);
    await staged;
    await indexed();
    gate.travel(OVERDUE_MS);
    await eventually(async () => expect((await gate.look(effect)).status).toBe('undone'));
  });
});

describe('a policy replica that is behind', () => {
  test('does not assess under older rules than another has', async () => {
    const { actions } = gate.runtime;
    const update = actions.update.bind(actions);
    jest.spyOn(actions.stepsAhead, 'get').mockReturnValue(undefined);
    let version;
    const overtaken = new Promise((done) =>
      jest.spyOn(actions, 'update').mockImplementationOnce(async (id, ...rest) => {
        ({ version } = await changeRules(({ runs }) => runs.max_steps++));
        await new Assessor(gate.runtime, new Reservations(gate.runtime)).advance(id);
        return update(id, ...rest).finally(done);
      }),
    );
    const { id } = await gate.submit('post_note', { text: unique() });
    await overtaken;
    const assessments = (await actions.history(id)).filter(({ type }) => type === 'action.assessed');
    expect(assessments.map(({ data }) => data.policy_version)).toEqual([version]);
  });

  test.each([
    ['on the round', 1],
    ['on the rules', 2],
  ])('%s frees no room under a limit', async (_, staleRound) => {
    const reservations = new Reservations(gate.runtime);
    const claim = { limit: unique(), holder: 'ann', max: 100, windowMs: 60_000 };
    const reserve = (id, round, amount) => reservations.reserve({ id, round, request: {} }, { ...claim, amount });
    await reserve('first', 2, 90);
    const [, alongside] = await Promise.all([reserve('first', staleRound, 10), reserve('second', 1, 50)]);
    expect([alongside, await reserve('third', 1, 50)]).toEqual([false, false]);
  });
});

test('a key must outlive the time that the claim may take, as well as the call', () => {
  const state = { attempt: { firstAt: new Date(0).toISOString() } };
  const recourse = { keyLifetimeMs: 60_000, timeoutMs: 10_000 };
  expect([keyLivesAt(state, 47_000, recourse), keyLivesAt(state, 49_000, recourse)]).toEqual([true, false]);
});

test('a look whose arguments hold the time is asked for once', async () => {
  const action = await gate.submit('update_ticket_status', { id: unique(), status: 'pending' });
  const events = await gate.runtime.actions.history(action.id);
  expect(action.status).toBe('succeeded');
  expect(events.filter(({ type }) => type === 'observation.requested')).toHaveLength(1);
});

test("an undo does not take a lookup's reply for the effect's own", async () => {
  gate.receiver.on('update_ticket_status', (_, response) => void response.writeHead(500).end());
  const action = await gate.submit('update_ticket_status', { id: unique(), status: 'pending' });
  expect(action.effect).toMatchObject({ result: 'succeeded', settled_by: 'lookup' });
  expect(await gate.post('lead', `/v1/actions/${action.id}/undo`)).toMatchObject({ http: 409, code: 'not_undoable' });
});
