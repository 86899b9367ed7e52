// A stand-in shop. It answers each call as the recording did, and keeps its own watch on what the gate sends it.
import { stringify } from 'safe-stable-stringify';
import { NotPerformed } from 'deedgate/sdk/webhook';
import jsonc from 'jsonc-parser';

const MONEY = [
  'cancel_pending_order',
  'exchange_delivered_order_items',
  'modify_pending_order_items',
  'modify_pending_order_payment',
  'return_delivered_order_items',
];
export const WRITES = [...MONEY, 'modify_pending_order_address', 'modify_user_address'];
const LOOKUPS = ['find_user_id_by_email', 'find_user_id_by_name_zip'];
const RECORDS = ['get_order_details', 'get_user_details'];
const OTHERS = ['calculate', 'get_product_details', 'list_all_product_types', 'think', 'transfer_to_human_agents'];

const isRefusal = ({ result }) => result.startsWith('Error');
const recordIdOf = ({ order_id, user_id }) => order_id ?? user_id;

/** A recorded result is cut at 500 characters. Its owner and address come before the cut, and the rest stays text. */
function replyTo({ tool, result }) {
  if (LOOKUPS.includes(tool)) return { user_id: result };
  const { order_id, user_id, address } = jsonc.parse(result) ?? {};
  return { order_id, user_id, address, text: result };
}

export class Shop {
  /** Each broken promise, in words. */
  faults = [];
  /** The ids of the writes that arrived, and of those among them that were refused. */
  written = new Set();
  refused = new Set();
  /** The shop's functions, for `webhookHandler`. */
  tools = Object.fromEntries([
    ...[...LOOKUPS, ...RECORDS, ...OTHERS].map((tool) => [tool, (payload, from) => this.#answer(tool, payload, from)]),
    ...WRITES.map((tool) => [tool, (payload, from) => this.#write(tool, payload, from)]),
  ]);
  #records = new Map();
  #expected = new Map();
  #approved = new Set();
  #getAction;

  /** `getAction(id)` gives the gate's record of an action. */
  constructor(runs, getAction) {
    this.#getAction = getAction;
    for (const call of runs.flatMap(({ calls }) => calls).reverse()) this.#remember(call);
  }

  /** Says which recorded call this customer makes next. */
  expect(user, call) {
    this.#expected.set(user, call);
  }

  /** The lead says this just before approving, so the shop need not take the gate's word for it. */
  leadApproves(id) {
    this.#approved.add(id);
  }

  /** Holds what the gate told the agent against what happened here. */
  confirm({ id, action_type: tool, status }) {
    const done = this.written.has(id) && !this.refused.has(id);
    if (WRITES.includes(tool) && done !== (status === 'succeeded')) {
      this.faults.push(`${tool} ${id} is ${status}, but the shop ${done ? 'did' : 'did not do'} it`);
    }
  }

  #remember(call) {
    if (isRefusal(call) || ![...RECORDS, ...WRITES].includes(call.tool)) return;
    this.#records.set(recordIdOf(call.arguments), replyTo(call));
  }

  #answer(tool, payload, { userId }) {
    const call = this.#expected.get(userId);
    if (call?.tool === tool && stringify(call.arguments) === stringify(payload)) {
      if (isRefusal(call)) throw new NotPerformed(call.result);
      this.#remember(call);
      return replyTo(call);
    }
    // The gate's own looks at a record, before and after a write, are not in the recording.
    const record = RECORDS.includes(tool) && this.#records.get(recordIdOf(payload));
    if (record) return record;
    if (!RECORDS.includes(tool)) this.faults.push(`${tool} arrived for ${userId}, who did not ask for it`);
    throw new NotPerformed('Error: Not found');
  }

  async #write(tool, payload, from) {
    const { actionId: id } = from;
    if (this.written.has(id)) this.faults.push(`${tool} ${id} arrived twice`);
    this.written.add(id);
    if (MONEY.includes(tool) && !this.#approved.has(id)) this.faults.push(`${tool} ${id} arrived before a lead agreed`);
    const { reviews, digest } = await this.#getAction(id);
    if (!reviews.some((review) => review.decision === 'approved' && review.digest === digest)) {
      this.faults.push(`${tool} ${id} arrived before its approval was recorded`);
    }
    try {
      return this.#answer(tool, payload, from);
    } catch (error) {
      this.refused.add(id);
      throw error;
    }
  }
}
