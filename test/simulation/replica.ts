import { ProjectionRunner } from '@deedgate/projections';
import { Runtime } from '@deedgate/runtime';
import { Executor } from '../../services/execution/src/executor';
import { Tools } from '../../services/execution/src/tools';
import { Intake } from '../../services/intake/src/intake';
import { RunDesk } from '../../services/intake/src/run-desk';
import { Undoer } from '../../services/intake/src/undoer';
import { Assessor } from '../../services/policy/src/assessor';
import { Reservations } from '../../services/policy/src/reservations';
import { Relay } from '../../services/relay/src/relay';
import { Queue } from '../../services/review/src/queue';
import { Reviews } from '../../services/review/src/reviews';
import { Switchboard } from '../../services/review/src/switchboard';
import { diskOf } from './disk';
import { CONFIG } from './rulebooks';
import { Sweeper } from './sweeper';

export const MAX_SKEW_MS = 1500;
export const LONGEST_OUTAGE_MS = 40_000;
/** Each restart costs as much as an action, and a third adds little. */
const MAX_CRASHES = 2;

/** One life of one process: the gate's real services, from its start to its crash. */
export class Replica {
  dead = false;
  ready = false;
  pausedUntil = 0;
  private sweeper;

  constructor(
    private readonly sim,
    readonly machine,
  ) {
    this.skew = sim.faults.strikes('clock skew') ? sim.dice.between(-MAX_SKEW_MS, MAX_SKEW_MS) : 0;
  }

  /** As `startGate` does, without Nest and HTTP. */
  async start() {
    const { sim } = this;
    const store = sim.store.portFor(this);
    const log = { debug() {}, warn() {}, error: ({ err }) => err && sim.failed(err) };
    const runtime = (this.runtime = await Runtime.open({
      config: CONFIG,
      store,
      bus: sim.broker.portFor(this),
      log,
      now: () => sim.scheduler.now + this.skew,
      recovery: sim.recovery,
    }));
    const { byName } = runtime.projections;
    runtime.projections.use = (projection) => {
      if (!byName.has(projection.name))
        byName.set(projection.name, new ProjectionRunner(projection, diskOf(this.machine, projection), store, log));
      return byName.get(projection.name);
    };
    for (const service of this.machine.services) Object.assign(this, this.construct(service));

    await runtime.start();
    await this.relay?.onModuleInit();
    const sweeps = [this.assessor, this.reviews, this.executor].filter(Boolean).map(({ sweep }) => sweep);
    if (sweeps.length > 0) this.sweeper = new Sweeper(sim, this, sweeps);
    this.ready = true;
  }

  advance(service, id) {
    return (service === 'policy' ? this.assessor : this.executor).advance(id);
  }

  beforeStep() {
    const { faults, scheduler, dice } = this.sim;
    if (faults.calm || this.pausedUntil > scheduler.now) return;
    if (this.crashesBy('crash')) return;
    if (faults.strikes('pause')) this.pause();
    else if (this.ready && faults.strikes('shutdown under way')) {
      this.ready = false;
      this.runtime.beginStop();
      scheduler.after(dice.spread(5, 5000), undefined, () => this.crash());
    }
  }

  afterStep() {
    this.sweeper?.plan();
  }

  afterAppend() {
    if (this.dead || this.crashesBy('crash just after an append')) return;
    if (this.sim.faults.strikes('pause just after an append')) this.pause();
  }

  crashesBy(fault) {
    if (this.sim.crashes < MAX_CRASHES && this.sim.faults.strikes(fault)) this.crash();
    return this.dead;
  }

  /** None of its steps runs again: no `finally`, no reply, no timer. */
  crash() {
    if (this.dead) return;
    const { sim, machine } = this;
    this.dead = true;
    sim.crashes++;
    if (sim.faults.strikes('index lost in a crash')) machine.indexes.clear();
    sim.broker.lost(this);
    sim.boot(machine, sim.dice.spread(10, 15_000));
  }

  private pause() {
    this.pausedUntil = this.sim.scheduler.now + this.sim.dice.spread(30, LONGEST_OUTAGE_MS);
    this.sim.broker.lost(this);
  }

  private construct(service) {
    const { runtime } = this;
    switch (service) {
      case 'intake': {
        const undoer = new Undoer(runtime);
        return { intake: new Intake(runtime), undoer, runDesk: new RunDesk(runtime, undoer) };
      }
      case 'policy':
        return { assessor: new Assessor(runtime, new Reservations(runtime)) };
      case 'review':
        return { reviews: new Reviews(runtime), queue: new Queue(runtime), switchboard: new Switchboard(runtime) };
      case 'execution':
        return { executor: new Executor(runtime, new Tools(this.sim.world.linesFor(this))) };
      case 'relay':
        return { relay: new Relay(runtime) };
    }
  }
}
