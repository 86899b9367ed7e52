import { setTimeout as sleep } from 'node:timers/promises';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';

const STEPS = 20;
const gate = useGate((config) => (config.runs = { max_steps: STEPS }));

afterEach(() => jest.restoreAllMocks());
// A user's first action also stores their key.
beforeAll(() => gate.submit('add_tag', { tag: unique() }));

/** The types of the events in each batch that reaches the log's followers, which is one commit. */
async function commitsOf(work) {
  const { store } = gate.runtime;
  const stop = new AbortController();
  const commits = [];
  let reached = await store.head();
  const note = (entries) => {
    commits.push(entries.map(({ type }) => type));
    reached = entries.at(-1).position;
  };
  const following = store.follow(reached, note, stop.signal);
  await work();
  await eventually(async () => expect(reached).toBe(await store.head()));
  stop.abort();
  await following;
  return commits;
}

/** Gives the next append of an event of this type another fate. */
function intercept(type, fate) {
  const { store } = gate.runtime;
  const append = store.append.bind(store);
  const spy = jest.spyOn(store, 'append').mockImplementation((...args) => {
    if (args[2][0].type !== type) return append(...args);
    spy.mockRestore();
    return fate(() => append(...args));
  });
}

test('an effect in a run takes one commit before it is sent, and one after', async () => {
  expect(await commitsOf(() => gate.submit('add_tag', { tag: unique() }, { run_id: unique() }))).toEqual([
    ['action.requested', 'run.stepped', 'action.assessed', 'review.recorded', 'effect.requested', 'effect.started'],
    ['effect.recorded'],
  ]);
});

test('nothing comes of a request that could not be stored', async () => {
  const [tag, run_id] = [unique(), unique()];
  const sent = gate.receiver.deliveries.length;
  intercept('action.requested', () => Promise.reject(new Error('The store is down')));
  expect(
    await commitsOf(async () => {
      expect((await gate.submit('add_tag', { tag }, { run_id })).http).toBe(503);
    }),
  ).toEqual([]);
  expect(gate.receiver.deliveries).toHaveLength(sent);

  const action = await gate.submit('add_tag', { tag }, { run_id });
  expect([action.status, action.duplicate]).toEqual(['succeeded', false]);
  expect(gate.receiver.effectsOf(action)).toHaveLength(1);
});

test('a read is not made until its request is stored, and then once', async () => {
  const sent = gate.receiver.deliveries.length;
  intercept('action.requested', () => Promise.reject(new Error('The store is down')));
  expect((await gate.submit('get_ticket', { id: 'T-1' })).http).toBe(503);

  let sentBeforeStored;
  intercept('action.assessed', async (append) => {
    await sleep(50);
    sentBeforeStored = gate.receiver.deliveries.length;
    return append();
  });
  expect((await gate.submit('get_ticket', { id: 'T-1' })).status).toBe('succeeded');
  expect([sentBeforeStored, gate.receiver.deliveries.length]).toEqual([sent, sent + 1]);
});

test.each(['action.requested', 'run.stepped', 'action.assessed', 'effect.started'])(
  'an effect runs once when its %s loses a race',
  async (type) => {
    intercept(type, () => Promise.resolve(false));
    const action = await gate.submit('add_tag', { tag: unique() }, { run_id: unique() });
    expect(action.status).toBe('succeeded');
    expect(gate.receiver.effectsOf(action)).toHaveLength(1);
    const history = await gate.runtime.actions.history(action.id);
    expect(history.filter((event) => event.type === 'effect.started')).toHaveLength(1);
  },
);

test('steps that arrive together stop at the budget', async () => {
  const run_id = unique();
  const actions = await Promise.all(
    Array.from({ length: 3 * STEPS }, () => gate.submit('add_tag', { tag: unique() }, { run_id })),
  );
  const endings = actions.map(({ status, denial }) => denial?.code ?? status).sort();
  expect(endings).toEqual([...Array(2 * STEPS).fill('step_budget'), ...Array(STEPS).fill('succeeded')]);
});

test('a claim that lands but reports failure is not sent, and the cause is logged', async () => {
  intercept('effect.started', (append) => append().then(() => Promise.reject(new Error('The reply was lost'))));
  const action = await gate.submit('add_tag', { tag: unique() }, { wait: 0 });
  await eventually(() => expect(gate.logs.find((line) => line.action === action.id).err.message).toMatch('was lost'));
  expect(gate.receiver.effectsOf(action)).toEqual([]);
});

test.each([
  ['add_tag', { tag: 'erased' }],
  ['update_ticket_status', { id: 'T-erased', status: 'pending' }],
])('%s is not sent if its user is erased while it is being drafted', async (tool, payload) => {
  const { actions, ledger, names, control } = gate.runtime;
  const user_id = unique();
  const assess = actions.stepsAhead.get('assess');
  jest.spyOn(actions.stepsAhead, 'get').mockReturnValueOnce(async (state, ahead) => {
    const subject = names.subject(user_id);
    await ledger.keys.destroy(subject);
    await control.update('audit', () => [{ type: 'erasure.completed', data: { subject } }]);
    return assess(state, ahead);
  });
  const action = await gate.submit(tool, payload, { user_id });
  expect(action).toMatchObject({ status: 'cancelled', erased: true });
  expect(gate.receiver.effectsOf(action)).toEqual([]);
});
