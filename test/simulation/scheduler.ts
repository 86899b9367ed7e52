export const EPOCH = Date.UTC(2030, 0, 1);

/** Called from a promise, the next tick comes only once every other promise has gone as far as it can. */
const settle = () => new Promise((resolve) => process.nextTick(resolve));

/** Simulated time. One step runs at a time, on behalf of one replica or of the outside world. */
export class Scheduler {
  now = EPOCH;
  steps = 0;
  /** The replica whose step is running, and which therefore owns any timer that is set. */
  current;
  /** Latest first. It stays short, so sorting by insertion beats a heap. */
  private readonly agenda = [];

  after(ms, owner, run) {
    return this.enter({ at: this.now + ms, owner, run, cancelled: false });
  }

  /** Runs until nothing is left to do, which it reports, or until the steps are used up. */
  async run(maxSteps) {
    await settle();
    for (let step; (step = this.agenda.pop());) {
      const { owner } = step;
      if (step.cancelled || owner?.dead) continue;
      this.now = step.at;
      owner?.beforeStep();
      if (owner?.dead) continue;
      if (owner?.pausedUntil > this.now) {
        step.at = owner.pausedUntil;
        this.enter(step);
        continue;
      }
      if (++this.steps > maxSteps) return false;
      this.current = owner;
      step.run();
      await settle();
      owner?.afterStep();
    }
    return true;
  }

  private enter(step) {
    const { agenda } = this;
    let place = agenda.length;
    for (; place > 0 && agenda[place - 1].at <= step.at; place--) agenda[place] = agenda[place - 1];
    return (agenda[place] = step);
  }
}
