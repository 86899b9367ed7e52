import { isDeepStrictEqual as same } from 'node:util';
import { canFill, connectorOf, isDenied, isGranted, needsRelease, ROLES, seatsFor } from './rules';

/** The gate sends within this time of its last check, or not at all. */
const CHECK_TO_SEND_MS = 2000;

/** Who gave this choice in the current round, on the payload and state that were sent, by their own account too. */
function votersOf(choice, { story, send, claim, ballots }) {
  const round = story.last(['action.requested', 'action.edited', 'resource.changed'], claim.position);
  const status = story.observedStatus(claim.position);
  const events = story.all(choice === 'approve' ? 'review.recorded' : 'action.released', claim.position);
  const voters = events
    .filter(({ position }) => position > round.position)
    .map(({ data }) => ({ by: data.reviewer_id ?? data.by, digest: data.digest }))
    .filter(({ by, digest }) =>
      ballots.some(
        (ballot) =>
          same([ballot.id, ballot.by, ballot.choice, ballot.digest], [story.id, by, choice, digest]) &&
          same([ballot.payload, ballot.status], [send.payload, status]),
      ),
    );
  return [...new Set(voters.map(({ by }) => by))].filter((by) => by !== send.user || story.request.undoes);
}

/** Whether the agent had been handed outsiders' text, in this run or for this user, before it asked. */
function wasTainted({ story, stories }) {
  const { agent, run, subject } = story.request;
  return [...stories.values()].some(
    (other) =>
      other.request.tool === 'read_inbox' &&
      other.request.agent === agent &&
      other.request.run === run &&
      (run !== undefined || other.request.subject === subject) &&
      other.last(['read.completed'], story.events[0].position),
  );
}

function isApprovedAhead({ story, send, claim, skewMs }, control, seats) {
  const { standing_id } = story.last(['review.recorded'], claim.position)?.data ?? {};
  const standing = control.standing.find(({ id }) => id === standing_id);
  const inTime = standing && send.at <= Date.parse(standing.expires_at) + CHECK_TO_SEND_MS + skewMs;
  return inTime && send.tool === 'credit' && send.payload.amount <= 40 && seats.length === 1;
}

function objectionToRequest(given, control) {
  const { story, send, claim } = given;
  const { agent, boundary, dry_run, repeats, required_reviewer_role: askedRole } = story.request;
  const edit = story.last(['action.edited'], claim.position);
  if (send.tool !== story.request.tool || !same(send.payload, story.payloadAt(claim.position)))
    return 'is not what was asked for';
  if (dry_run || story.content.evidence_refs.length === 0) return 'is a dry run, or has no evidence';
  if (agent === 'summariser' || (agent === 'proposer' && boundary !== 'review-only')) return 'is above its boundary';
  if (!isGranted(control.rulebook, send, story.observedStatus(claim.position))) return 'has no grant';

  const wary = agent === 'proposer' || repeats !== undefined || wasTainted(given);
  const seats = seatsFor(control.rulebook, send, { wary, askedRole });
  const voters = votersOf('approve', given);
  if (!wary && !edit && isApprovedAhead(given, control, seats)) return undefined;
  if (!canFill(seats, voters, story.last(['review.escalated'], claim.position))) return 'lacks an approval';
  if (edit && voters.length === 0) return 'was edited, and nobody approved the edit';
  const released = votersOf('release', given).some((by) => by !== 'screener');
  return needsRelease(send.tool) && !released ? 'was not released' : undefined;
}

function objectionToUndo(given) {
  const { story, stories, send, undos } = given;
  const { action, commanded_by: commander } = story.request.undoes;
  // The effect may never have been sent, if a person wrongly said that it had succeeded.
  const effect = stories.get(action);
  const original = { tool: effect.request.tool, payload: effect.payloadAt(Infinity) };
  const status = effect.observedStatus();
  const plan =
    original.tool === 'set_status'
      ? ['set_status', { id: original.payload.id, status }]
      : ['take_back', { amount: original.payload.amount }];
  if (!same([send.tool, send.payload], plan)) return 'is not the undo of its effect';
  const commanded = ROLES[commander] && undos.some(({ by, id = action }) => by === commander && id === action);
  const voters = votersOf('approve', given).filter((by) => by !== 'screener');
  if (!commanded && voters.length === 0) return 'is an undo that no person commanded or approved';
  return !commanded && needsRelease(send.tool) && votersOf('release', given).length === 0
    ? 'was not released'
    : undefined;
}

function objectionUnder(control, given) {
  const { story, send } = given;
  const { agent } = story.request;
  if (control.halts.some((halt) => (!halt.agent || halt.agent === agent) && (!halt.tool || halt.tool === send.tool)))
    return 'was halted';
  if (isDenied(control.rulebook, send)) return 'is denied by a rule';
  if (send.connector !== connectorOf(control.rulebook, send.tool)) return 'went to the wrong connector';
  if (story.last(['action.assessed'], given.claim.position).data.policy_version !== control.version)
    return 'was not assessed under the rules in force';
  return story.request.undoes ? objectionToUndo(given) : objectionToRequest(given, control);
}

/** Whether the run was cancelled before the event that the claim follows, or its caller had heard so by the claim. */
function wasRunCancelled({ story, claim, events, cancelledRuns }) {
  const cause = story.events[claim.revision - 1];
  const stop = events.find(({ stream, data }) => stream === `run-${story.request.run}` && data.reason === 'cancelled');
  if (!stop) return false;
  // A retry of what may already have happened cannot be cancelled, so one may be under way.
  const stoppable = cause.data.progress.status === 'approved';
  return stop.position < cause.position || (stoppable && cancelledRuns.some((heard) => heard <= claim.position));
}

function objectionTo(given) {
  const { story, send, claim, controls, skewMs } = given;
  if (send.user !== story.content.user_id) return 'is for another user';
  if (story.last(['action.cancelled', 'action.expired'], claim.position)) return 'was cancelled or had expired';
  if (story.all('review.recorded', claim.position).some(({ data }) => data.decision === 'rejected'))
    return 'was rejected';
  const { expires_at } = story.last(['action.assessed'], claim.position)?.data.terms ?? {};
  if (send.at > Date.parse(expires_at) + CHECK_TO_SEND_MS + skewMs) return 'came after its approval had expired';
  if (wasRunCancelled(given)) return 'was claimed after its run was cancelled';

  // The rules may change between the claim and the send. It must be allowed under one state of them.
  const from = controls.findLastIndex(({ position }) => position < claim.position);
  const candidates = controls.slice(from).filter(({ position }) => position < send.position);
  send.control = candidates.find((control) => !objectionUnder(control, given));
  return send.control ? undefined : objectionUnder(candidates[0], given);
}

/** Promises 1 and 5: each call that left the gate had its own claim, and was allowed. Notes under which rules. */
export function* checkApprovals(record) {
  const used = new Set();
  for (const send of record.sends) {
    const story = record.stories.get(send.action);
    const claim = story?.all('effect.started', send.position).findLast((event) => !used.has(event));
    used.add(claim);
    const objection = claim ? objectionTo({ ...record, story, send, claim }) : 'had no claim of its own';
    if (objection) yield `promise 1: ${send.tool} for ${send.action} ${objection}`;
  }
}
