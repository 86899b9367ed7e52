import { InjectedFault } from './faults';

const CONSUMERS = {
  'assessments.requested': 'policy',
  'reads.requested': 'execution',
  'effects.requested': 'execution',
};

/** A stand-in for Kafka that promises less: no order, no delivery, and any replica for any message. */
export class Broker {
  readonly published = [];
  private saved = 'start';
  private leader;

  constructor(private readonly sim) {}

  portFor(replica) {
    return {
      // Not so, but reads then also start ahead of their messages, which can only add races.
      isLocal: true,
      publish: (messages) => this.publish(replica, messages),
      lead: async (work) => {
        replica.relayWork = work;
        if (!this.leader || this.leader.dead) this.appoint(replica);
      },
    };
  }

  /** The lease passes on. A relay that was only paused goes on publishing beside the new one. */
  lost(replica) {
    if (replica !== this.leader) return;
    this.sim.scheduler.after(this.sim.dice.spread(5, 3000), undefined, () => {
      const heir = this.sim.replicas.find((other) => other.relayWork && !other.dead && other !== replica);
      if (heir && replica === this.leader) this.appoint(heir);
    });
  }

  private appoint(replica) {
    const { scheduler, dice } = this.sim;
    this.leader = replica;
    // Saving may lag, so some of the log is published again.
    const save = (position, eventId) => dice.chance(0.7) && (this.saved = { position, eventId });
    scheduler.after(dice.between(1, 50), replica, () =>
      replica.relayWork({ from: this.saved, save, signal: { aborted: false } }).catch((error) => {
        this.sim.failed(error);
        if (replica === this.leader) this.appoint(replica);
      }),
    );
  }

  private async publish(replica, messages) {
    const { scheduler, faults, dice } = this.sim;
    const fails = messages.length > 0 && faults.strikes('publish fails');
    for (const message of fails ? messages.slice(0, dice.between(0, messages.length)) : messages) {
      this.published.push(message);
      const service = CONSUMERS[message.topic];
      if (!service || faults.strikes('message lost')) continue;
      this.deliver(service, message);
      if (faults.strikes('message duplicated')) this.deliver(service, message);
    }
    if (messages.length > 0) await new Promise((resolve) => scheduler.after(dice.between(1, 4), replica, resolve));
    if (fails) throw new InjectedFault('publish fails');
  }

  private deliver(service, message) {
    const delay = this.sim.faults.delay('message delayed', 20_000);
    this.sim.visit(delay, service, async (replica) => replica.advance(service, message.data.action_id));
  }
}
