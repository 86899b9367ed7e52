import { CONFIG } from './rulebooks';

/** A schedule keeps to a few tools, so that its actions meet on one resource or limit. */
const THEMES = [
  { set_status: 1 },
  { set_status: 1 },
  { add_points: 1 },
  { add_points: 3, credit: 3, refund: 1 },
  { credit: 1 },
  { refund: 2, credit: 1 },
  { read_inbox: 2, get_ticket: 1, add_points: 3, set_status: 2, post_note: 2, unheard_of: 1 },
];
const RETRY_MS = 3000;

export function payloadFor(tool, dice) {
  if (tool === 'set_status' || tool === 'get_ticket') {
    const id = dice.weighted({ T1: 30, T2: 3, T9: 1 });
    return { id, status: dice.pick(['open', 'pending', 'closed', 'solved']) };
  }
  // Without an amount, the grant's condition cannot be evaluated.
  return dice.chance(0.03) ? {} : { amount: dice.pick([20, 20, 30, 40, 40, 40, 60, 60, 70, 70, 90, -40]) };
}

/** Agents who ask, ask again when they hear nothing, and now and then replay what they asked before. */
export class Agents {
  /** The replies that they got. */
  readonly receipts = [];
  readonly theme;
  private readonly asked = [];

  constructor(private readonly sim) {
    this.theme = sim.dice.pick(THEMES);
    this.inRun = sim.dice.chance(0.3);
  }

  begin() {
    const { dice } = this.sim;
    const user = dice.pick(['ann', 'bob']);
    for (let count = dice.pick([2, 2, 2, 3]); count > 0; count--) {
      const tool = dice.weighted(this.theme);
      const request = {
        action_type: tool,
        payload: payloadFor(tool, dice),
        user_id: dice.chance(0.9) ? user : 'cy',
        evidence_refs: dice.chance(0.02) ? [] : ['ticket'],
        input_refs: [],
        reason: 'The customer asked.',
        run_id: this.inRun ? 'run' : undefined,
        idempotency_key: dice.chance(0.4) ? `key ${dice.between(1, 6)}` : undefined,
        boundary: dice.chance(0.04) ? 'effect-bearing' : undefined,
        required_reviewer_role: dice.chance(0.04) ? 'finance' : undefined,
        dry_run: dice.chance(0.02),
      };
      const agent = CONFIG.agents.get(dice.weighted({ worker: 44, proposer: 5, summariser: 1 }));
      this.asked.push({ agent, request });
      this.submit(dice.chance(0.7) ? dice.between(1, 20) : dice.spread(20, 8000), agent, request);
    }
  }

  replay(delay) {
    const { agent, request } = this.sim.dice.pick(this.asked);
    this.submit(delay, agent, request);
  }

  private submit(delay, agent, request, tries = 3) {
    const { sim } = this;
    let answered = false;
    sim.visit(delay, 'intake', async ({ intake }) => {
      const { state, duplicate } = await intake.submit(agent, request);
      answered = true;
      if (duplicate) sim.note('path', 'request is a duplicate');
      this.receipts.push({ agent: agent.id, request, duplicate, ...sim.receiptFor(state) });
    });
    if (tries > 1)
      sim.scheduler.after(delay + RETRY_MS, undefined, () => answered || this.submit(1, agent, request, tries - 1));
  }
}
