/** How likely each fault is at each chance that it gets, in a schedule that has it at all. */
const RATES = {
  crash: 0.003,
  'crash just after an append': 0.06,
  'crash just after a send': 0.25,
  'shutdown under way': 0.001,
  pause: 0.004,
  'pause just after an append': 0.08,
  'clock skew': 0.8,
  'index lost in a crash': 0.7,
  'store is slow': 0.03,
  'read fails': 0.015,
  'append fails': 0.04,
  'append lands but reports failure': 0.05,
  'append lands after reporting failure': 0.03,
  'follower lags': 0.06,
  'batch splits an append': 0.4,
  'publish fails': 0.08,
  'message lost': 0.15,
  'message duplicated': 0.5,
  'message delayed': 0.15,
  'receiver unreachable': 0.2,
  'receiver refuses': 0.1,
  'receiver is slow': 0.3,
  'receiver says pending': 0.2,
  'request lost on the way': 0.2,
  'request arrives after its timeout': 0.15,
  'reply lost after the effect': 0.3,
  'person resolves wrongly': 0.2,
};

/** After any of these, only a sweep can bring the work back. */
const LOSES_WORK = /^(crash|shutdown|read fails|append|message lost)/;
const NAMES = Object.keys(RATES);

/** What the simulation throws at the gate. Any other error is the gate's own. */
export class InjectedFault {
  constructor(readonly message) {}
}

/** Each schedule has its own few kinds of fault, since with all of them at once little gets far. */
export class Faults {
  calm = false;
  readonly needsRecovery;
  private readonly rates = new Map();

  constructor(private readonly sim) {
    const share = sim.dice.pick([0.15, 0.4, 0.4, 0.7]);
    for (const name of NAMES) if (sim.dice.chance(share)) this.rates.set(name, RATES[name]);
    this.needsRecovery = [...this.rates.keys()].some((name) => LOSES_WORK.test(name));
  }

  strikes(name) {
    const rate = this.rates.get(name);
    if (this.calm || rate === undefined || !this.sim.dice.chance(rate)) return false;
    this.sim.note('fault', name);
    return true;
  }

  /** The time that something takes: usually a moment, and with the fault up to `longest`. */
  delay(name, longest) {
    return this.strikes(name) ? this.sim.dice.spread(20, longest) : this.sim.dice.between(1, 4);
  }
}
