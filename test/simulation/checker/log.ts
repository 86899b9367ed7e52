import { hash } from 'node:crypto';
import { isDeepStrictEqual as same } from 'node:util';
import { wasMisjudged } from './history';

const GATES_MOVE = ['received', 'approved', 'executing'];
const UNSETTLED = [...GATES_MOVE, 'awaiting_review', 'awaiting_release', 'unknown'];
/** Once all is calm, the gate makes each move within this time, even for an action that waits behind others. */
const PATIENCE_MS = 180_000;

/** Promise 3: every reply followed what it reported into the log. */
export function* checkNothingLost({ receipts, submissions, stories, events, published }) {
  for (const { id, revision, position } of receipts) {
    if (!(stories.get(id)?.events[revision]?.position < position))
      yield `promise 3: revision ${revision} of ${id} was acknowledged before it was stored`;
  }
  for (const { id, agent, request } of submissions) {
    const story = stories.get(id);
    const stored = story && [story.request.agent, story.request.tool, story.content.user_id, story.content.payload];
    if (!same(stored, [agent, request.action_type, request.user_id, request.payload]))
      yield `promise 3: a request was answered with ${id}, which asks for something else`;
  }
  const announced = new Set(published.filter(({ topic }) => topic === 'actions.updated').map(({ id }) => id));
  for (const { id, data, position } of events)
    if (data.progress?.from && !announced.has(id)) yield `promise 3: the change at #${position} was never published`;
}

/** Promise 3: with timers run out and `unknown` resolved from the queue, everything has settled, and without delay. */
export function* checkNothingStuck({ stories, calmAt }) {
  for (const { id, status, events } of stories.values()) {
    if (UNSETTLED.includes(status)) yield `promise 3: ${id} is stuck as ${status}`;
    for (const [index, { data, at, position }] of events.entries()) {
      if (GATES_MOVE.includes(data.progress?.status) && events[index + 1]?.at > Math.max(at, calmAt) + PATIENCE_MS)
        yield `promise 3: ${id} was left lying after #${position}`;
    }
  }
}

function* checkAccount(story, { effects, stories, controls }) {
  const { id, status, request } = story;
  const happened = effects.some(({ action }) => action === id);
  const claimsSo = status === 'succeeded' || status === 'undone';
  if (!request.undoes?.manual && !UNSETTLED.includes(status) && happened !== claimsSo && !wasMisjudged(story, effects))
    yield `promise 4: ${id} is ${status}, but its effect ${happened ? 'happened' : 'did not happen'}`;

  const undone = [...stories.values()].some(
    (undo) => undo.request.undoes?.action === id && undo.status === 'succeeded',
  );
  if (undone !== (status === 'undone')) yield `promise 4: ${id} is ${status}, which its undo does not bear out`;

  if (!claimsSo || request.undoes) return;
  const { review_id, policy_version, rollback_ref, compensation_ref } = story.last(['effect.recorded']).data;
  if (!story.all('review.recorded').some(({ data }) => data.review_id === review_id && data.decision === 'approved'))
    yield `promise 4: the record of ${id} names no approval`;
  if (!controls.some(({ version }) => version === policy_version))
    yield `promise 4: the record of ${id} names no rules`;
  if (request.tool !== 'refund' && !rollback_ref && !compensation_ref)
    yield `promise 4: the record of ${id} names no undo`;
}

/** Promise 4: the log chains, and its account of each effect is what the world saw. */
export function* checkExplained(record) {
  const hashes = new Map();
  for (const { stream, prev_hash, body, position } of record.events) {
    if (prev_hash !== (hashes.get(stream) ?? null)) yield `promise 4: #${position} does not chain`;
    hashes.set(stream, hash('sha256', body));
  }
  for (const story of record.stories.values()) if (story.request.kind === 'effect') yield* checkAccount(story, record);
}
