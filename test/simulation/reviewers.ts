import { payloadFor } from './agents';
import { CONFIG } from './rulebooks';

const VOTERS = [...CONFIG.people.values(), ...CONFIG.reviewer_services.values()];
export const OPERATOR = CONFIG.people.get('operator');
const MAX_VISITS = 6;
const ROUND_MS = 15_000;

/** People, and one reviewer service, who look at what waits and then act on what they saw. */
export class Reviewers {
  /** What each of them meant, noted before the gate heard of it. */
  readonly ballots = [];
  readonly receipts = [];
  private readonly visits = new Map();
  private touring = false;

  constructor(private readonly sim) {}

  notice(id, { status, roles }) {
    const { dice, faults } = this.sim;
    if (status === 'unknown') {
      if (!faults.calm && dice.chance(0.4)) this.resolve(dice.spread(1, 10_000), id);
      this.tour();
    } else if (roles && dice.chance(0.95)) {
      this.visit(id, roles);
      if (dice.chance(0.3)) this.visit(id, roles);
    }
  }

  /** The operator goes through the real queue until nothing in it is `unknown`. What is not listed stays unsettled. */
  private tour() {
    if (this.touring) return;
    this.touring = true;
    const { sim } = this;
    sim.scheduler.after(ROUND_MS, undefined, () => {
      this.touring = false;
      if (!sim.hasStatus('unknown')) return;
      this.tour();
      sim.visit(1, 'review', async ({ queue }) => {
        for (const { id } of (await queue.waiting(OPERATOR, { limit: 50, status: 'unknown' })).items)
          this.resolve(1, id);
      });
    });
  }

  private resolve(delay, id) {
    const { sim } = this;
    sim.visit(delay, 'review', async ({ reviews }) => {
      const result = sim.world.happened(id) === sim.faults.strikes('person resolves wrongly') ? 'failed' : 'succeeded';
      this.receipts.push(sim.receiptFor(await reviews.resolve(OPERATOR, id, { result, comment: 'I looked.' })));
    });
  }

  private visit(id, roles) {
    const { sim } = this;
    const { dice } = sim;
    const visits = this.visits.get(id) ?? 0;
    if (visits >= MAX_VISITS) return;
    this.visits.set(id, visits + 1);
    const entitled = VOTERS.filter((voter) => voter.roles.some((role) => roles.includes(role)));
    const voter = dice.pick(entitled.length > 0 && dice.chance(0.9) ? entitled : VOTERS);
    sim.visit(dice.spread(1, 300), 'review', async ({ runtime: { actions } }) => {
      const seen = await actions.viewFor(voter, await actions.load(id));
      if (!seen.awaiting_roles || seen.status === 'unknown') return;
      const thinking = dice.chance(0.8) ? dice.spread(1, 200) : dice.spread(1000, 14_000);
      sim.visit(thinking, 'review', async ({ reviews }) => {
        const acted = this.act(reviews, voter, seen);
        acted.catch(() => this.visit(id, roles));
        this.receipts.push(sim.receiptFor(await acted));
      });
    });
  }

  private act(reviews, voter, { id, status, digest, payload, before, action_type: tool, task }) {
    const { dice } = this.sim;
    const isPerson = voter.kind === 'person';
    const cast = (choice) => {
      this.sim.note('people', choice);
      this.ballots.push({ id, by: voter.id, choice, digest, payload, status: before?.status });
    };
    if (task && isPerson) return reviews.resolve(voter, id, { result: 'succeeded', comment: 'Posted.' });
    const choice = dice.weighted({ approve: 16, reject: 1, edit: isPerson ? 3 : 0 });
    if (choice === 'edit') {
      payload = payloadFor(tool, dice);
      cast('edit');
      return reviews.edit(voter, id, { digest, payload });
    }
    if (choice === 'approve' && status === 'awaiting_release' && isPerson) {
      cast('release');
      return reviews.release(voter, id, digest);
    }
    const release = choice === 'approve' && tool === 'refund' && dice.chance(0.5);
    cast(choice);
    if (release) cast('release');
    return reviews.decide(voter, id, { decision: choice === 'approve' ? 'approved' : 'rejected', digest, release });
  }
}
