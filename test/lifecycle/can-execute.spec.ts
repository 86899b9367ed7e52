import { canExecute, CONDITIONS } from '@deedgate/domain';
import { controlWith, LEAD, NOW, person, Story } from '../support/story';

const control = controlWith(({ tools, policy }) => {
  tools.refund.review.quorum = 2;
  policy.limits.push({ id: 'daily', tools: ['refund'], per: 'user', window: '24h', sum: 'args.amount', max: 100 });
});
const proposed = Story.requested('refund', { amount: 5 }, { control }).assessed();
const approved = proposed.voted(LEAD).voted(person('lead2', 'support-lead'), { release: true });
const DAY = 86_400_000;

/** Each row spoils one thing about an effect that may run. Most stand for an event that no service should have written. */
const SPOILERS = [
  ['erased', 'its user is erased', ({ state }) => delete state.content],
  ['no_effect_request', 'it is only a proposal', ({ state }) => delete state.effectRequest],
  ['already_started', 'another worker holds the claim', ({ state }) => (state.attempt = { number: 1, open: true })],
  ['already_started', 'it has an EffectRecord', ({ state }) => (state.effect = { result: 'unknown' })],
  ['cancelled', 'it is cancelled', ({ state }) => (state.cancellation = { cause: 'request' })],
  ['cancelled', 'its run is cancelled', (given) => (given.runCancelled = true)],
  ['expired', 'its deadline has passed', (given) => (given.now += DAY)],
  [
    'not_effect_bearing',
    'the EffectRequest is review-only',
    ({ state }) => (state.effectRequest.boundary = 'review-only'),
  ],
  ['not_effect_bearing', 'the request is support-only', ({ state }) => (state.request.boundary = 'support-only')],
  ['dry_run', 'it is a dry run', ({ state }) => (state.request.dry_run = true)],
  ['no_evidence', 'it cites nothing', ({ state }) => (state.content.evidence_refs = [])],
  ['no_idempotency_key', 'it has no key', ({ state }) => (state.effectRequest.idempotency_key = '')],
  [
    'review_not_found',
    'it names a review that does not exist',
    ({ state }) => (state.effectRequest.review_id = 'rev_x'),
  ],
  ['review_of_other_request', 'the review is of another request', ({ review }) => (review.request_id = 'act_other')],
  ['review_not_approved', 'the review is a rejection', ({ review }) => (review.decision = 'rejected')],
  ['wrong_reviewer_role', 'the review is in another role', ({ review }) => (review.reviewer_role = 'intern')],
  ['wrong_reviewer_role', 'policy approved what needs a person', ({ review }) => (review.reviewer_kind = 'policy')],
  [
    'rejected',
    'someone else rejected it',
    ({ state, review }) => state.counted.push({ ...review, review_id: 'r', decision: 'rejected' }),
  ],
  ['stale_rulebook', 'the rulebook has changed', (given) => (given.control.version = 'v2')],
  ['stale_digest', 'the payload is not the approved one', ({ state }) => (state.content.payload.amount = 500)],
  ['stale_digest', 'the user is not the approved one', ({ state }) => (state.content.user_id = 'bob')],
  [
    'stale_digest',
    'the watched state is not the approved one',
    ({ state }) => (state.observed = { observation: { watched: 1 } }),
  ],
  [
    'stale_digest',
    'the tool goes to another connector',
    (given) => (given.control.rulebook.tools.refund.connector = 'bank'),
  ],
  ['stale_digest', 'the review quotes another digest', ({ review }) => (review.digest = 'f'.repeat(64))],
  ['no_quorum', 'one of two approved', ({ state }) => state.counted.shift()],
  [
    'no_quorum',
    'one person approved twice',
    ({ state, review }) => (state.counted[0].reviewer_id = review.reviewer_id),
  ],
  ['no_quorum', 'one approver is a service', ({ state }) => (state.counted[0].reviewer_kind = 'service')],
  ['own_approval', 'its user approved', ({ state }) => (state.counted[0].reviewer_id = 'ann')],
  ['own_approval', 'its user released', ({ state }) => (state.release.by = 'ann')],
  ['not_released', 'nobody released', ({ state }) => delete state.release],
  ['not_released', 'another digest was released', ({ state }) => (state.release.digest = 'old')],
  [
    'standing_approval_ended',
    'its standing approval is gone',
    ({ review }) => Object.assign(review, { reviewer_kind: 'standing', standing_id: 'std_1' }),
  ],
  ['no_reservation', 'a limit has no reservation', ({ state }) => (state.assessment.reservations = [])],
  ['halted', 'everything is halted', (given) => given.control.halts.push({})],
  ['halted', 'its agent is halted', (given) => given.control.halts.push({ agent: 'agent' })],
  ['halted', 'its tool is halted', (given) => given.control.halts.push({ tool: 'refund' })],
];

function decisionAfter(spoil) {
  const given = JSON.parse(JSON.stringify({ state: approved.state, control, runCancelled: false, now: NOW }));
  spoil(Object.assign(given, { review: given.state.counted.at(-1) }));
  return canExecute(given.state, given);
}

test('an approved, released and reserved effect may run', () => {
  expect(decisionAfter(() => {})).toEqual({ ok: true });
});

test('a halt of another agent or tool does not hold it', () => {
  expect(
    decisionAfter((given) => given.control.halts.push({ agent: 'other' }, { agent: 'agent', tool: 'add_tag' })),
  ).toEqual({ ok: true });
});

test.each(SPOILERS)('%s, when %s', (code, _, spoil) => {
  expect(decisionAfter(spoil)).toEqual({ ok: false, code });
});

test('the table covers every condition', () => {
  expect(SPOILERS.map(([code]) => code)).toEqual(expect.arrayContaining(CONDITIONS.map(([code]) => code)));
});
