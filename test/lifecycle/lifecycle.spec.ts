import { canonicalJson, effectFact, nextStep, openRoles } from '@deedgate/domain';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAttempt, afterMiss } from '../../services/execution/src/outcomes';
import { onTimer, release, resolve } from '../../services/review/src/decisions';
import { data, describeWith, sharedData } from '../support/needs';
import { controlWith, LEAD, NOW, person, Story } from '../support/story';

const LEAD2 = person('lead2', 'support-lead');
const HOUR = 3_600_000;
const OPEN_TICKET = { owner: 'ann', status: 'open', hold: false };
const PLAIN = { maxAttempts: 3, budgetMs: HOUR, keyLifetimeMs: 0, timeoutMs: 1000, canVerify: false };
const KEYED = { ...PLAIN, keyLifetimeMs: HOUR };

const tag = (more) => Story.requested('add_tag', { tag: 'vip' }, more);
const note = (change) => Story.requested('post_note', { text: 'Hello' }, { control: controlWith(change) }).assessed();
const refund = () => Story.requested('refund', { amount: 5 }).assessed();
const closing = () => Story.requested('update_ticket_status', { id: 'T', status: 'closed' });
const quorumOf2 = ({ tools }) => (tools.post_note.review.quorum = 2);
const started = (story, attempt = 1) =>
  story.and({ type: 'effect.started', data: { attempt, deadline: new Date(NOW + 1000).toISOString() } });
const claimed = () => started(tag().assessed());
const ends =
  (kind, recourse = PLAIN, more = {}) =>
  (story) =>
    story.and(...afterAttempt(story.state, story.state.attempt.number, { kind, error: 'e', ...more }, recourse, NOW));
const unknown = () => ends('ambiguous')(claimed());
const resent = () => started(ends('ambiguous', KEYED)(claimed()), 2);
const ruled = (rule) => (story) => story.and(...rule(story.state).facts);
const after = (ms) => (story) => story.and(...onTimer(story.state, NOW + ms));
const resolved = (result, at) => ruled((state) => resolve(state, LEAD, { result, comment: 'Checked' }, at));
const APPROVED = ['review.recorded', 'effect.requested'];

// prettier-ignore
test.each([
  // given, its story, when, the step, then: events, status, next step
  ['a reversible request', tag, 'policy assesses', (s) => s.assessed(), ['action.assessed', ...APPROVED], 'approved', 'execute'],
  ['a proposal', () => tag({ boundary: 'review-only' }), 'it has no reason', (s) => s.assessed(), ['action.assessed'], 'denied', undefined],
  ['a tainted request', tag, 'policy assesses', (s) => s.assessed(s.control, { tainted: true }), ['action.assessed'], 'awaiting_review', 'review'],
  ['a look-alike', () => tag({ repeats: 'act_0' }), 'policy assesses', (s) => s.assessed(), ['action.assessed'], 'awaiting_review', 'review'],
  ['a dry run', () => tag({ dry_run: true }), 'policy assesses', (s) => s.and(s.assessed().facts[0]), ['action.assessed'], 'received', 'preview'],
  ['a tool with observe', closing, 'policy assesses', (s) => s.assessed(), ['observation.requested'], 'received', 'observe'],
  ['an observed request', () => closing().assessed().observed(OPEN_TICKET), 'a rule asks for review', (s) => s.assessed(), ['action.assessed'], 'awaiting_review', 'review'],
  ['a waiting note', note, 'a lead approves', (s) => s.voted(), APPROVED, 'approved', 'execute'],
  ['a waiting note', note, 'a lead rejects', (s) => s.voted(LEAD, { decision: 'rejected' }), ['review.recorded'], 'rejected', undefined],
  ['a waiting note', note, 'a stale digest is approved', (s) => s.voted(LEAD, { digest: 'old' }), [], 'awaiting_review', 'review'],
  ['a waiting note', note, 'someone without the role approves', (s) => s.voted(person('eve', 'intern')), ['review.refused'], 'awaiting_review', 'review'],
  ['a waiting note', note, 'its own user approves', (s) => s.voted(person('ann', 'support-lead')), ['review.refused'], 'awaiting_review', 'review'],
  ['a note with own_user', () => note(({ tools }) => (tools.post_note.review.own_user = true)), 'its own user approves', (s) => s.voted(person('ann', 'support-lead')), APPROVED, 'approved', 'execute'],
  ['a waiting note', note, 'a service approves', (s) => s.voted({ ...LEAD, kind: 'service' }), ['review.recorded'], 'awaiting_review', 'review'],
  ['a waiting note', note, '23 hours pass', after(23 * HOUR), [], 'awaiting_review', 'review'],
  ['a waiting note', note, '24 hours pass', after(24 * HOUR), ['action.expired'], 'expired', undefined],
  ['a note with reminders', () => note(({ tools }) => (tools.post_note.review.remind = '1h')), 'an hour passes', after(HOUR), ['review.reminded'], 'awaiting_review', 'review'],
  ['an escalated note', () => after(HOUR)(note(({ tools }) => (tools.post_note.review.escalate = { after: '1h', role: 'finance' }))), 'the other role approves', (s) => s.voted(person('t', 'finance')), APPROVED, 'approved', 'execute'],
  ['one of two approvals', () => note(quorumOf2).voted(), 'the same lead approves again', (s) => s.voted(), [], 'awaiting_review', 'review'],
  ['one of two approvals', () => note(quorumOf2).voted(), 'another lead approves', (s) => s.voted(LEAD2), APPROVED, 'approved', 'execute'],
  ['one of two approvals', () => note(quorumOf2).voted(), 'another lead rejects', (s) => s.voted(LEAD2, { decision: 'rejected' }), ['review.recorded'], 'rejected', undefined],
  ['an edit after one of two approvals', () => note(quorumOf2).voted().and({ type: 'action.edited', data: {}, secret: { payload: { text: 'Hi' } } }).assessed(), 'another lead approves', (s) => s.voted(LEAD2), ['review.recorded'], 'awaiting_review', 'review'],
  ['an approval', () => note().voted(), 'a rulebook with the same terms comes', (s) => s.assessed(controlWith(undefined, 'v2')), ['action.assessed', 'effect.requested'], 'approved', 'execute'],
  ['an approval', () => note().voted(), 'a rulebook raises the quorum', (s) => s.assessed(controlWith(quorumOf2, 'v2')), ['action.assessed'], 'awaiting_review', 'review'],
  ['an approval', () => note().voted(), 'a rulebook changes the operation', (s) => s.assessed(controlWith(({ tools }) => (tools.post_note.operation = 'shout'), 'v2')), ['action.assessed'], 'awaiting_review', 'review'],
  ['an approval', () => note().voted(), 'a rulebook drops the grant', (s) => s.assessed(controlWith(({ policy }) => policy.grants.pop(), 'v2')), ['action.assessed'], 'denied', undefined],
  ['a waiting refund', refund, 'a lead approves', (s) => s.voted(), ['review.recorded'], 'awaiting_release', 'review'],
  ['a waiting refund', refund, 'a lead approves and releases', (s) => s.voted(LEAD, { release: true }), ['review.recorded', 'action.released', 'effect.requested'], 'approved', 'execute'],
  ['an approved refund', () => refund().voted(), 'a lead releases', ruled((state) => release(state, LEAD2, state.assessment.terms.digest, NOW)), ['action.released', 'effect.requested'], 'approved', 'execute'],
  ['an approved refund', () => refund().voted(), 'a lead rejects', (s) => s.voted(LEAD2, { decision: 'rejected' }), ['review.recorded'], 'rejected', undefined],
  ['an approved refund', () => refund().voted(), '24 hours pass', after(24 * HOUR), ['action.expired'], 'expired', undefined],
  ['an approved effect', () => tag().assessed(), 'it is claimed', started, ['effect.started'], 'executing', 'abandon'],
  ['a claim', claimed, 'the call succeeds', ends('done'), ['effect.recorded'], 'succeeded', undefined],
  ['a claim', claimed, 'the call is refused', ends('refused'), ['effect.recorded'], 'failed', undefined],
  ['a claim', claimed, 'the call does not arrive', ends('not_sent'), ['effect.deferred'], 'approved', 'execute'],
  ['a claim', claimed, 'Retry-After is past the budget', ends('not_sent', PLAIN, { retryAfterMs: 2 * HOUR }), ['effect.recorded'], 'failed', undefined],
  ['the last claim', () => started(tag().assessed(), 3), 'the call does not arrive', ends('not_sent'), ['effect.recorded'], 'failed', undefined],
  ['a claim', claimed, 'the call is pending', ends('pending'), ['effect.deferred'], 'executing', 'follow'],
  ['a claim', claimed, 'the call is ambiguous', ends('ambiguous'), ['effect.recorded'], 'unknown', undefined],
  ['a claim', claimed, 'it is ambiguous, and keys are honoured', ends('ambiguous', KEYED), ['effect.deferred'], 'executing', 'execute'],
  ['a claim', claimed, 'it is ambiguous, and the key is about to lapse', ends('ambiguous', { ...PLAIN, keyLifetimeMs: 1100 }), ['effect.recorded'], 'unknown', undefined],
  ['a claim', claimed, 'it is ambiguous, and there is a lookup', ends('ambiguous', { ...PLAIN, canVerify: true }), ['effect.deferred'], 'executing', 'verify'],
  ['a resend', resent, 'it is refused', ends('refused', KEYED), ['effect.recorded'], 'unknown', undefined],
  ['a resend', resent, 'it succeeds', ends('done', KEYED), ['effect.recorded'], 'succeeded', undefined],
  ['a lookup', () => ends('ambiguous', { ...PLAIN, canVerify: true })(claimed()), 'it finds nothing', (s) => s.and(...afterMiss(s.state, NOW)), ['effect.recorded', 'effect.deferred'], 'unknown', 'verify'],
  ['an unknown effect', unknown, 'a late refusal comes', ends('refused'), [], 'unknown', undefined],
  ['an unknown effect', unknown, 'a person says failed before the deadline', resolved('failed', NOW), [], 'unknown', undefined],
  ['an unknown effect', unknown, 'a person says failed after it', resolved('failed', NOW + 1001), ['effect.recorded'], 'failed', undefined],
  ['an unknown effect', unknown, 'a person says succeeded', resolved('succeeded', NOW), ['effect.recorded'], 'succeeded', undefined],
  ['an effect called failed', () => resolved('failed', NOW + 1001)(unknown()), 'a late success comes', ends('done'), ['effect.recorded'], 'succeeded', undefined],
  ['a claimed undo', () => started(tag({ undoes: { action: 'act_0', role: 'support-lead', commanded_by: 'lead' } }).assessed()), 'it succeeds', (s) => s.and(effectFact(s.state, 'succeeded', NOW)), ['effect.recorded'], 'executing', 'link'],
].map(([given, story, when, ...rest]) => [given, when, story, ...rest]))('given %s, when %s', (_given, _when, story, step, appended, status, next) => {
  const outcome = step(story());
  expect([outcome.appended, outcome.state.status, nextStep(outcome.state)?.step]).toEqual([appended, status, next]);
});

describe('several roles', () => {
  const twoRoles = () =>
    note(({ policy }) => policy.reviews.push({ id: 'money', tools: ['post_note'], role: 'finance' }));
  const BOTH = person('both', 'finance', 'support-lead');

  test('one person who holds both fills only one', () => {
    expect(twoRoles().voted(BOTH).state.status).toBe('awaiting_review');
  });

  test.each([LEAD, person('treasurer', 'finance')])('and moves over for $id, who holds one', (second) => {
    const first = twoRoles().voted(BOTH);
    expect(openRoles(first.state)).toEqual(['finance', 'support-lead']);
    expect(first.voted(second).state.status).toBe('approved');
  });

  test('two approvals in one role do not stand for the other', () => {
    expect(openRoles(twoRoles().voted(LEAD).voted(LEAD2).state)).toEqual(['finance']);
  });

  test("a service fills a rule's seat, and a person the tool's", () => {
    expect(
      twoRoles()
        .voted({ kind: 'service', id: 'check', roles: ['finance'] })
        .voted(LEAD).state.status,
    ).toBe('approved');
  });
});

describeWith(data('vectors', 'the RFC 8785 test vectors'), 'canonical JSON', () => {
  test('agrees with the published vectors', () => {
    const read = (...path) => readFileSync(sharedData('vectors/rfc8785', ...path), 'utf8');
    const names = readdirSync(sharedData('vectors/rfc8785/input'));
    expect(names).toHaveLength(6);
    for (const name of names) expect(canonicalJson(JSON.parse(read('input', name)))).toBe(read('output', name));
  });
});
