import { LIMITS } from '@deedgate/contracts';
import { decode } from '@deedgate/ledger';
import { SubmissionsController } from '../../services/intake/src/submissions.controller';
import { VotesController } from '../../services/review/src/votes.controller';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventFor, jws, keysOf, request, withSenders } from './senders';

// Records are handed straight to their handlers, so that each can be made to fail at a chosen append.
const gate = useGate((config) => {
  withSenders(config);
  config.agents.other.public_key = [keysOf('other').publicKey, keysOf('other, next').publicKey];
});
afterEach(() => jest.restoreAllMocks());

const gateId = () => gate.runtime.names.gateId;
const submitted = (data, more) => eventFor(gateId(), 'actions.submitted', data, more);
const voted = ({ id, digest }, decision = 'approved') =>
  eventFor(gateId(), 'reviews.submitted', { action_id: id, digest, decision });
const toIntake = (record) => gate.app.get(SubmissionsController).take(record);
const toReview = (record) => gate.app.get(VotesController).take(record);
const events = async () => (await gate.runtime.store.readLog(undefined, 100_000)).map(decode);
const count = async (type) => (await events()).filter((event) => event.type === type).length;
const answersTo = async ({ id }) =>
  (await events()).map(({ data }) => data.answer).filter((answer) => answer?.submission_id === id);

async function answered(deliver, name, event, text = event) {
  await deliver(jws(name, text));
  const answers = await answersTo(event);
  expect(answers).toHaveLength(1);
  return answers[0];
}

/** The next append of an event of this type fails, before or after it has landed. */
function crashAt(type, when) {
  const { store } = gate.runtime;
  const append = store.append.bind(store);
  const spy = jest.spyOn(store, 'append').mockImplementation(async (stream, revision, batch, after) => {
    if (batch[0].type !== type) return append(stream, revision, batch, after);
    spy.mockRestore();
    if (when === 'after') await append(stream, revision, batch, after);
    throw new Error('crash');
  });
}

const KINDS = {
  read: () => request('get_ticket', { id: unique() }),
  denied: () => request('no_such_tool', { id: unique() }),
  failed: () => request('add_tag', { tag: unique('fail') }),
  repeatable: () => request('update_ticket_status', { id: unique(), status: 'pending' }),
  keyed: () => request('add_tag', { tag: unique() }, { idempotency_key: unique() }),
};
const CRASHES = ['submission.placed', 'action.requested', 'submission.answered'].flatMap((type) => [
  ['before', type],
  ['after', type],
]);

describe.each(Object.keys(KINDS))('a %s action', (kind) => {
  test.each(CRASHES)('is made once, with a crash %s %s', async (when, type) => {
    gate.receiver.on('add_tag', ({ payload }) => (payload.tag.startsWith('fail') ? { error: 'No' } : {}));
    const before = await count('action.requested');
    const event = submitted(KINDS[kind]());
    const record = jws('agent', event);
    crashAt(type, when);
    await expect(toIntake(record)).rejects.toThrow('crash');
    gate.runtime.ledger.forget();
    // Once it has settled, the same request would be a new action.
    const [made] = (await events()).filter((each) => each.type === 'action.requested').slice(before);
    if (made) await gate.settled({ id: made.stream.replace('action-', 'act_') });

    await Promise.all([toIntake(record), toIntake(record)]);
    const answers = await answersTo(event);
    expect(answers).toMatchObject([{ sender: 'agent', duplicate: false }]);
    await gate.settled({ id: answers[0].action_id });
    await toIntake(record);
    expect(await count('action.requested')).toBe(before + 1);
    expect(await count('submission.answered')).toBe(before + 1);
  });
});

describe('a submission', () => {
  test('under a new id is still judged as a repeat', async () => {
    const data = request('post_note', { text: unique() });
    const first = await answered(toIntake, 'agent', submitted(data));
    expect(await answered(toIntake, 'agent', submitted(data))).toMatchObject({
      action_id: first.action_id,
      duplicate: true,
    });
  });

  test("has its sender's own ids, and cannot change under one", async () => {
    const event = submitted(KINDS.read());
    await toIntake(jws('agent', event));
    await toIntake(`${jws('other', event, { signedBy: 'other, next' })}\r\n`);
    const [ours, theirs] = await answersTo(event);
    expect(theirs.action_id).not.toBe(ours.action_id);
    expect(await gate.get('agent', `/v1/submissions/${event.id}`)).toEqual(ours);
    expect(await gate.get('proposer', `/v1/submissions/${event.id}`)).toMatchObject({ status: 404 });
    await expect(toIntake(jws('agent', { ...event, data: KINDS.read() }))).rejects.toMatchObject({ code: 'id_reused' });
  });

  test.each([
    ['a key twice', '{"a":1,"a":2}', { status: 400, code: 'ambiguous_json' }],
    ['a rounded number', '{"a":9007199254740993}', { status: 400, code: 'ambiguous_json' }],
    ['deep nesting', `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, { status: 400, code: 'ambiguous_json' }],
    ['too many bytes', `{"a":"${'x'.repeat(LIMITS.bodyBytes)}"}`, { status: 413, code: 'too_large' }],
    ['wrong fields', '"private","private":1', { status: 400, code: 'invalid_request', fields: ['payload'] }],
  ])('with %s is refused, in none of its own words', async (_name, payload, refusal) => {
    const event = submitted(request('add_tag', 'HERE'));
    const answer = await answered(toIntake, 'agent', event, JSON.stringify(event).replace('"HERE"', payload));
    expect(answer).toEqual({ submission_id: event.id, sender: 'agent', refusal });
  });

  test('is refused if it reuses an idempotency key, or comes from the wrong kind of sender', async () => {
    const data = KINDS.keyed();
    await answered(toIntake, 'agent', submitted(data));
    const reused = await answered(toIntake, 'agent', submitted({ ...data, payload: { tag: 'else' } }));
    expect(reused.refusal.code).toBe('idempotency_key_reused');
    expect((await answered(toIntake, 'checker', submitted(data))).refusal.code).toBe('forbidden');
    const waiting = await gate.submit('add_tag', { tag: unique('vip') });
    expect((await answered(toReview, 'agent', voted(waiting))).refusal.code).toBe('forbidden');
  });
});

describe('a vote', () => {
  test.each(['approved', 'rejected'])('%s is counted once and answered truly after a crash', async (decision) => {
    const action = await gate.submit('add_tag', { tag: unique('vip') });
    const event = voted(action, decision);
    crashAt('submission.answered', 'before');
    await expect(toReview(jws('checker', event))).rejects.toThrow('crash');
    expect(await answered(toReview, 'checker', event)).toMatchObject({ action_id: action.id, duplicate: true });
    expect((await gate.settled(action)).reviews).toMatchObject([{ reviewer_id: 'checker', decision }]);
  });

  test('on another digest is refused', async () => {
    const action = await gate.submit('add_tag', { tag: unique('vip') });
    const { refusal } = await answered(toReview, 'checker', voted({ ...action, digest: 'other' }));
    expect(refusal).toEqual({ status: 409, code: 'stale_digest' });
  });

  test("never stands for a person's, even in that person's role", async () => {
    const action = await gate.submit('post_note', { text: unique() });
    expect(await answered(toReview, 'checker', voted(action))).toMatchObject({ status: 'awaiting_review' });
    expect(await gate.approve(action)).toMatchObject({ status: 'succeeded' });
  });
});

describe("a JWT under a sender's key", () => {
  const me = (token) => fetch(`${gate.url}/v1/me`, { headers: { authorization: `Bearer ${token}` } });
  const seconds = (from) => Math.floor(Date.now() / 1000) + from;
  const jwt = (claims, options) =>
    jws(
      'checker',
      { aud: gateId(), iat: seconds(0), exp: seconds(120), ...claims },
      { header: { typ: 'deedgate-access+jwt' }, ...options },
    );

  test('stands for its token', async () => {
    expect(await (await me(jwt())).json()).toMatchObject({ id: 'checker', kind: 'service' });
  });

  test.each([
    ['has expired', () => jwt({ iat: seconds(-200), exp: seconds(-100) })],
    ['is old', () => jwt({ iat: seconds(-600), exp: seconds(600) })],
    ['is dated ahead', () => jwt({ iat: seconds(600), exp: seconds(700) })],
    ['never expires', () => jwt({ exp: undefined })],
    ['is for another gate', () => jwt({ aud: 'gate_other' })],
    ["has another sender's signature", () => jwt({}, { signedBy: 'agent' })],
    ['is a submission, read from a topic', () => jwt(submitted({}), { header: {} })],
  ])('is refused if it %s', async (_name, token) => {
    expect((await me(token())).status).toBe(401);
  });
});
