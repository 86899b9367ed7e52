import { Problem } from '@deedgate/contracts';
import { Agents } from './agents';
import { Broker } from './broker';
import { check } from './checker';
import { Dice } from './dice';
import { Faults, InjectedFault } from './faults';
import { Meddlers } from './meddlers';
import { LONGEST_OUTAGE_MS, MAX_SKEW_MS, Replica } from './replica';
import { Reviewers } from './reviewers';
import { EPOCH, Scheduler } from './scheduler';
import { Store } from './store';
import { World } from './world';

const SERVICES = ['intake', 'policy', 'review', 'execution', 'relay'];
const TOGETHER = [SERVICES];
const APART = SERVICES.map((service) => [service]);
/** Time for the replicas to start before callers come. */
const START_MS = 60;
const MAX_STEPS = 30_000;

/** One run: a storm of faults and meddling, then calm until nothing is left to do, then the check. */
export class Schedule {
  readonly scheduler = new Scheduler();
  readonly replicas = [];
  crashes = 0;
  /** The log's events, parsed, each with its true time and its place. */
  private readonly events = [];
  private readonly statuses = new Map();
  private readonly errors = new Set();

  constructor(
    seed,
    private readonly tally,
    private readonly print,
  ) {
    this.dice = new Dice(Math.imul(seed, 0x9e3779b1));
    this.faults = new Faults(this);
    // Where nothing can lose work, messages and timers alone must finish it.
    this.recovery = this.faults.needsRecovery || this.dice.chance(0.3);
    this.store = new Store(this);
    this.broker = new Broker(this);
    this.world = new World(this);
    this.agents = new Agents(this);
    this.reviewers = new Reviewers(this);
    this.meddlers = new Meddlers(this);
  }

  /** Gives the promises that were broken. */
  async run([usual, strict]) {
    const { scheduler, dice, faults } = this;
    this.store.seed(dice.chance(0.8) ? usual : strict);
    const layout = dice.chance(0.06) ? APART : TOGETHER;
    this.note('path', layout === APART ? 'each service in its own process' : 'all services in one process');
    if (!this.recovery) this.note('path', 'recovery sweeps off');
    for (const services of layout)
      for (const copy of [1, 2])
        this.boot({ name: `${services.join('+')} ${copy}`, services, indexes: new Set() }, copy);

    faults.calm = true;
    scheduler.after(START_MS, undefined, () => {
      faults.calm = false;
      this.meddlers.begin();
      this.agents.begin();
    });
    const stormMs = START_MS + dice.spread(3000, 30_000);
    scheduler.after(stormMs, undefined, () => (faults.calm = true));
    this.calmAt = EPOCH + stormMs + LONGEST_OUTAGE_MS;
    const rested = await scheduler.run(MAX_STEPS);

    for (const status of this.statuses.values()) this.note('outcome', status);
    return [...this.errors, ...(rested ? [] : ['promise 3: the gate never came to rest']), ...check(this.record())];
  }

  boot(machine, delay) {
    const replica = new Replica(this, machine);
    this.replicas.push(replica);
    this.scheduler.after(delay, replica, () =>
      replica.start().catch((error) => {
        this.failed(error);
        replica.crash();
      }),
    );
  }

  /** Has some replica of a service do something after a while, or as soon after as one is up. */
  visit(delay, service, call) {
    this.scheduler.after(delay, undefined, () => {
      const up = this.replicas.filter(
        ({ ready, dead, machine }) => ready && !dead && machine.services.includes(service),
      );
      if (up.length === 0) return this.visit(1000, service, call);
      const replica = this.dice.pick(up);
      this.scheduler.after(0, replica, () => call(replica).catch((error) => this.failed(error)));
    });
  }

  landed(entry, writer) {
    const event = (entry.json ??= JSON.parse(entry.body));
    Object.assign(event, { at: entry.at, position: this.events.length, body: entry.body });
    const { type, stream, data } = event;
    this.events.push(event);
    this.tally('event', type);
    if (this.print) this.trace(`${writer?.machine.name.replace(/\w+\+\S+/, 'replica') ?? 'start'}: ${describe(event)}`);
    const id = stream.startsWith('action-') ? `act_${stream.slice('action-'.length)}` : data.action;
    if (data.progress) {
      this.statuses.set(id, data.progress.status);
      this.reviewers.notice(id, data.progress);
    }
    if (type === 'gate.halted') this.liftOnceCalm();
    this.meddlers.notice(type, id);
  }

  hasStatus(status) {
    return [...this.statuses.values()].includes(status);
  }

  /** What a reply vouches for. */
  receiptFor({ id, revision }) {
    return { id, revision, position: this.events.length };
  }

  /** Refusals and injected faults are in order. Any other error is a finding. */
  failed(error) {
    if (error instanceof Problem) this.note('refusal', error.code);
    else if (!(error instanceof InjectedFault)) this.errors.add(`unexpected error: ${error?.stack ?? error}`);
  }

  note(group, name) {
    this.tally(group, name);
    if (this.print)
      this.trace(`(${name}${this.scheduler.current ? `, ${this.scheduler.current.machine.name.at(-1)}` : ''})`);
  }

  trace(line) {
    this.print?.(`${String(this.scheduler.now - EPOCH).padStart(8)} ${line}`);
  }

  private liftOnceCalm() {
    this.meddlers.resume(Math.max(1, this.calmAt - this.scheduler.now));
  }

  /** All that the checker is given. None of it comes from the gate's memory. */
  private record() {
    const { world, agents, reviewers, meddlers } = this;
    const keys = [...this.store.streams].filter(([name]) => name.startsWith('key-'));
    return {
      events: this.events,
      keys: new Map(keys.map(([name, [{ body }]]) => [name.slice('key-'.length), JSON.parse(body).key])),
      sends: world.sends,
      effects: world.effects,
      looks: world.looks,
      published: this.broker.published,
      submissions: agents.receipts,
      receipts: [...agents.receipts, ...reviewers.receipts, ...meddlers.receipts],
      ballots: reviewers.ballots,
      undos: meddlers.undos,
      cancelledRuns: meddlers.cancelledRuns,
      calmAt: this.calmAt,
      skewMs: this.replicas.some(({ skew }) => skew !== 0) ? MAX_SKEW_MS : 0,
    };
  }
}

function describe({ position, stream, type, data }) {
  const shown = type === 'rulebook.applied' ? data.version : JSON.stringify({ ...data, answers: undefined });
  return `#${position} ${stream.slice(0, 15)} ${type} ${shown.replace(/([0-9a-f]{8})[0-9a-f]{24,}/g, '$1')}`;
}
