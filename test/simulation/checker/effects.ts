import { isDeepStrictEqual as same } from 'node:util';
import { wasMisjudged } from './history';
import { costOf, LIMIT } from './rules';

const askOf = ({ request, content }) => [request.agent, request.tool, content.user_id, content.payload];

/** Why two effects of different actions are one effect twice, if they are. */
function sameness(first, second, { ballots }) {
  const [a, b] = [first.content, second.content];
  if (first.request.undoes || second.request.undoes)
    return first.request.undoes?.action === second.request.undoes?.action && 'undo the same effect';
  if (a.idempotency_key || b.idempotency_key)
    return a.idempotency_key === b.idempotency_key && first.request.agent === second.request.agent && 'share a key';
  const repeatable = first.request.tool === 'set_status';
  const meant = ballots.some(({ id, choice, by }) => id === second.id && choice === 'approve' && by !== 'screener');
  const undone = first.last(['action.undone'], second.events[0].position);
  return same(askOf(first), askOf(second)) && !repeatable && !meant && !undone && 'repeat one request unseen';
}

/** Promise 2. */
export function* checkOnce(record) {
  const { effects, stories } = record;
  for (const [index, later] of effects.entries()) {
    for (const earlier of effects.slice(0, index)) {
      const [first, second] = [stories.get(earlier.action), stories.get(later.action)];
      if (first === second) yield `promise 2: ${first.id} happened twice`;
      else if (!wasMisjudged(first, effects) && !wasMisjudged(second, effects)) {
        const reason = sameness(first, second, record);
        if (reason) yield `promise 2: ${first.id} and ${second.id} ${reason}`;
      }
    }
  }
}

export function* checkLimits({ effects, stories, skewMs }) {
  const counted = effects.filter(({ action, control }) => control && !wasMisjudged(stories.get(action), effects));
  for (const { user, appliedAt } of counted) {
    const since = appliedAt - LIMIT.windowMs + 2 * skewMs;
    const total = counted
      .filter((other) => other.user === user && other.appliedAt > since && other.appliedAt <= appliedAt)
      .reduce((sum, other) => sum + costOf(other.control.rulebook, other), 0);
    if (total > LIMIT.max) yield `limit: ${user} spent ${total} within one window`;
  }
  const ahead = counted.map(({ action }) => stories.get(action).last(['review.recorded']).data.standing_id);
  if (ahead.some((id, index) => id && ahead.indexOf(id) < index))
    yield 'limit: a standing approval for one was used twice';
}

/** After its approval, each change to a ticket saw the state that was approved, and no other effect came between. */
export function* checkTurns({ effects, looks, stories }) {
  for (const [index, effect] of effects.entries()) {
    const story = stories.get(effect.action);
    if (effect.tool !== 'set_status' || wasMisjudged(story, effects)) continue;
    const approvedAt = story.last(['effect.requested'], effect.position)?.position;
    const intrudes = (other) =>
      other.action !== story.id &&
      other.payload.id === effect.payload.id &&
      !wasMisjudged(stories.get(other.action), effects);
    const sighted = looks.some(
      ({ action, status, position, effectsBefore }) =>
        action === story.id &&
        position > approvedAt &&
        position <= effect.position &&
        effectsBefore <= index &&
        status === story.observedStatus(effect.position) &&
        !effects.slice(effectsBefore, index).some(intrudes),
    );
    if (!sighted) yield `turn: ${story.id} changed a ticket that was not as it had been approved`;
  }
}
