// Plays recorded runs to a gate, however its requests and approvals travel.
import { awaitsPerson } from 'deedgate/sdk';
import { stringify } from 'safe-stable-stringify';
import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { WRITES } from './shop.mjs';

const CUSTOMERS_AT_ONCE = 16;

/**
 * Every run was recorded on a fresh copy of the shop, so the same write in two runs is two writes. The key says so:
 * without one, the gate would take the second for a repeat. Within a run, the same write is one action.
 */
const keyOf = (run, call) =>
  createHash('sha256')
    .update(stringify([run.run_id, call.tool, call.arguments]))
    .digest('hex');

async function playRun(run, { shop, submit, approve }) {
  const evidence = [];
  const outcomes = [];
  for (const call of run.calls) {
    const write = WRITES.includes(call.tool);
    shop.expect(run.user_id, call);
    let action = await submit({
      action_type: call.tool,
      payload: call.arguments,
      user_id: run.user_id,
      run_id: run.run_id,
      ...(write && {
        idempotency_key: keyOf(run, call),
        evidence_refs: evidence.length > 0 ? evidence : [`run:${run.run_id}`],
      }),
    });
    const { duplicate } = action;
    const reviewed = awaitsPerson(action.status);
    if (reviewed) {
      shop.leadApproves(action.id);
      action = await approve(action);
    }
    shop.confirm(action);
    if (!write && action.status === 'succeeded') evidence.push(action.id);
    outcomes.push({ write, reviewed, duplicate, action });
  }
  return outcomes;
}

/**
 * `submit(request)` gives the action once it is settled or waits for a person. `approve(action)` has it approved and
 * released, and gives it once it is settled. Gives the outcome of every call, in the order of the file.
 */
export async function play(runs, parts) {
  const limit = pLimit(CUSTOMERS_AT_ONCE);
  const lastOf = new Map();
  const played = runs.map((run) => {
    // One customer's runs take turns, since they touch the same orders.
    const outcomes = Promise.resolve(lastOf.get(run.user_id)).then(() => limit(playRun, run, parts));
    lastOf.set(run.user_id, outcomes);
    return outcomes;
  });
  return (await Promise.all(played)).flat();
}

/** How many calls ended each way, by a label such as "write succeeded (approved by a lead)". */
export function countOutcomes(outcomes) {
  const counts = new Map();
  for (const { write, reviewed, duplicate, action } of outcomes) {
    const note = duplicate ? 'a repeat, not sent again' : reviewed ? 'approved by a lead' : action.denial?.question;
    const label = `${write ? 'write' : 'read'} ${action.status}${note ? ` (${note})` : ''}`;
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return Object.fromEntries([...counts].sort());
}
