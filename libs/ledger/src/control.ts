import { CONTROL_STREAM, ControlFact, type Rulebook } from '@deedgate/contracts';
import { canonicalJson, type ControlState, evolveControl, NO_CONTROL } from '@deedgate/domain';
import { hash } from 'node:crypto';
import type { Ledger } from './ledger';
import { StreamKind } from './stream-kind';

const CONTROL = new StreamKind<ControlState, ControlFact>({ facts: ControlFact, evolve: evolveControl, pinned: true });

export const versionOf = (rulebook: Rulebook) => hash('sha256', canonicalJson(rulebook)).slice(0, 12);

/** The `control` stream: the rulebook, halts and standing approvals. */
export class Control {
  private erasuresSeen = 0;

  constructor(private readonly ledger: Ledger) {}

  /** Read from the store each time, so that a halt holds from the moment that it is acknowledged. */
  async current(): Promise<ControlState> {
    const control = (await this.ledger.load(CONTROL, CONTROL_STREAM)) ?? NO_CONTROL;
    if (control.erasures > this.erasuresSeen) {
      this.erasuresSeen = control.erasures;
      this.ledger.forget();
    }
    return control;
  }

  /** Every rulebook that has been in force, by version. */
  async rulebooks(): Promise<Map<string, Rulebook>> {
    const events = await this.ledger.history(CONTROL, CONTROL_STREAM);
    const applied = events.filter((event) => event.type === 'rulebook.applied');
    return new Map(applied.map(({ data }) => [data.version, data.rulebook]));
  }

  async update(actor: string, decide: (control: ControlState) => ControlFact[]): Promise<ControlState> {
    await this.ledger.update(CONTROL, CONTROL_STREAM, { actor, subject: 'control' }, (control) =>
      decide(control ?? NO_CONTROL),
    );
    return this.current();
  }

  /** Puts a rulebook in force, unless it is in force already or `when` says no. */
  apply(
    actor: string,
    rulebook: Rulebook,
    when: (control: ControlState) => boolean = () => true,
  ): Promise<ControlState> {
    const version = versionOf(rulebook);
    return this.update(actor, (control) =>
      control.version !== version && when(control) ? [{ type: 'rulebook.applied', data: { version, rulebook } }] : [],
    );
  }
}
