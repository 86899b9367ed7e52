import { OPERATOR } from './reviewers';
import { CONFIG, RULEBOOKS } from './rulebooks';

const WORKER = CONFIG.agents.get('worker');
const LEAD = CONFIG.people.get('lead');
const HALT_SCOPES = [{}, {}, { agent: 'worker' }, { tool: 'set_status' }, { tool: 'credit' }];

const BEFORE_THE_EFFECT = {
  cancel: 2,
  'cancel run': 3,
  halt: 3,
  rulebook: 4,
  revoke: 5,
  'change ticket': 3,
  replay: 2,
};
/** What may be done within milliseconds of each event, while the gate is in the middle of what follows from it. */
const REACTIONS = {
  'action.requested': { cancel: 1, replay: 3, rulebook: 2 },
  'resource.observed': { 'change ticket': 2, rulebook: 1 },
  'limit.reserved': { cancel: 1, rulebook: 2 },
  'action.edited': { rulebook: 2, cancel: 1 },
  'effect.requested': BEFORE_THE_EFFECT,
  'turn.taken': BEFORE_THE_EFFECT,
  'effect.started': { ...BEFORE_THE_EFFECT, 'cancel run': 10 },
  'effect.deferred': BEFORE_THE_EFFECT,
  'effect.held': { resume: 5, cancel: 1, rulebook: 1 },
  'effect.recorded': { undo: 9, 'undo run': 1, replay: 4, 'change ticket': 1 },
  'read.completed': { replay: 1 },
};

/** Those who step in at the worst moment. */
export class Meddlers {
  readonly receipts = [];
  /** The places in the log by which a cancellation of the run had been acknowledged. */
  readonly cancelledRuns = [];
  /** Who asked for which undo. */
  readonly undos = [];
  private left;
  private standing;

  constructor(private readonly sim) {
    this.left = sim.dice.between(1, 4);
  }

  begin() {
    const { sim } = this;
    if (!sim.agents.theme.credit || !sim.dice.chance(0.6)) return;
    const request = { tool: 'credit', when: 'args.amount <= 40', max: 1, expires: sim.dice.pick(['2s', '1h']) };
    sim.note('people', 'approve ahead');
    sim.visit(0, 'review', async ({ switchboard }) => (this.standing = await switchboard.grant(LEAD, request)));
  }

  notice(type, id) {
    const { dice, faults } = this.sim;
    if (!REACTIONS[type] || this.left === 0 || faults.calm || !dice.chance(type === 'action.requested' ? 0.1 : 0.35))
      return;
    const deed = dice.weighted(REACTIONS[type]);
    if (this.meddle(deed, dice.chance(0.8) ? dice.between(0, 12) : dice.spread(12, 5000), id) === false) return;
    this.left--;
    this.sim.note('people', deed);
  }

  resume(delay) {
    this.sim.visit(delay, 'review', async ({ switchboard }) => {
      for (const { agent, tool } of (await switchboard.view(LEAD)).halts)
        await switchboard.resume(OPERATOR, { agent, tool });
    });
  }

  /** False if there is nothing to do it to. */
  private meddle(deed, delay, id) {
    const { sim } = this;
    const { dice } = sim;
    const ask = (service, call) => sim.visit(delay, service, call);
    switch (deed) {
      case 'cancel':
        return ask('intake', async ({ intake }) =>
          this.receipts.push(sim.receiptFor(await intake.cancel(OPERATOR, id))),
        );
      case 'cancel run':
        if (!sim.agents.inRun) return false;
        return ask('intake', async ({ runDesk }) => {
          await runDesk.cancel(WORKER, 'run');
          this.cancelledRuns.push(sim.store.log.length);
        });
      case 'halt':
        if (dice.chance(0.7)) this.resume(delay + dice.spread(5, 5000));
        return ask('review', ({ switchboard }) => switchboard.halt(OPERATOR, dice.pick(HALT_SCOPES)));
      case 'resume':
        return this.resume(delay);
      case 'rulebook':
        return ask('review', ({ runtime }) => runtime.control.apply('config', dice.pick(Object.values(RULEBOOKS))));
      case 'revoke':
        return !!this.standing && ask('review', ({ switchboard }) => switchboard.revoke(LEAD, this.standing.id));
      case 'change ticket': {
        const change = () => (sim.world.tickets.T1 = dice.pick(['open', 'pending', 'waiting', 'locked']));
        return !!sim.agents.theme.set_status && sim.scheduler.after(delay, undefined, change);
      }
      case 'replay':
        return sim.agents.replay(delay);
      case 'undo':
        if (dice.chance(0.3)) this.undo(delay + dice.spread(1, 8000), id);
        return this.undo(delay, id);
      case 'undo run':
        if (!sim.agents.inRun) return false;
        this.undos.push({ by: LEAD.id });
        return ask('intake', ({ runDesk }) => runDesk.undo(LEAD, 'run', 'worker', 5));
    }
  }

  private undo(delay, id) {
    const { sim } = this;
    const principal = sim.dice.pick([LEAD, OPERATOR, WORKER]);
    this.undos.push({ by: principal.id, id });
    sim.visit(delay, 'intake', async ({ undoer }) =>
      this.receipts.push(sim.receiptFor((await undoer.undo(principal, id)).state)),
    );
  }
}
