const POLL_MS = 100;
const NEXT_DUE = `
  SELECT service, min(timer_at) AS timer, min(overdue_at) AS overdue, max(stale) AS stale FROM actions GROUP BY service`;

/**
 * Runs a replica's real sweeps, but only those passes that would find something. Polling ten times a second would
 * cost more than all the rest, and would never let a schedule come to rest.
 */
export class Sweeper {
  private readonly lanes;
  private readonly runner;
  private plannedFor = -1;

  constructor(
    private readonly sim,
    private readonly replica,
    sweeps,
  ) {
    const index = replica.runtime.useOpenActions();
    this.runner = index.runner;
    this.lanes = sweeps.map((sweep) => ({ sweep, step: undefined, busy: false }));
    const hasten = () => {
      for (const { service } of sweeps) index.hasten(service);
      this.plannedFor = -1;
    };
    index.caughtUp().then(hasten, (error) => sim.failed(error));
  }

  plan() {
    if (this.plannedFor === this.runner.events) return;
    this.plannedFor = this.runner.events;
    const { scheduler, dice, recovery } = this.sim;
    const rows = this.runner.db.prepare(NEXT_DUE).all();
    for (const lane of this.lanes) {
      if (lane.busy) continue;
      const row = rows.find(({ service }) => service === lane.sweep.service);
      const stale = lane.sweep.service === 'policy' && rows.some(({ stale }) => stale);
      const due = stale ? 0 : Math.min(row?.timer ?? Infinity, (recovery ? row?.overdue : null) ?? Infinity);
      const wait = Math.max(0, due - this.replica.runtime.now());
      if (lane.step && lane.due === due) continue;
      if (lane.step) lane.step.cancelled = true;
      lane.due = due;
      lane.step =
        due < Infinity && scheduler.after(wait + dice.between(1, POLL_MS), this.replica, () => this.pass(lane));
    }
  }

  private async pass(lane) {
    lane.step = undefined;
    lane.busy = true;
    if (this.replica.runtime.stopping.aborted) return;
    this.sim.note('path', `sweep by ${lane.sweep.service}`);
    await lane.sweep.sweepOnce().catch((error) => this.sim.failed(error));
    lane.busy = false;
    this.plannedFor = -1;
  }
}
