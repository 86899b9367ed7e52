import { isUnresolved, LimitFact } from '@deedgate/contracts';
import type { ActionState } from '@deedgate/domain';
import { Boarding, lastEventKind } from '@deedgate/ledger';
import { type Claim, inMillionths } from '@deedgate/rules';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { ACTOR } from './circumstances';
import { totalsProjection } from './totals-projection';

const LIMIT = lastEventKind(LimitFact);

interface Applicant {
  state: ActionState;
  claim: Claim;
  admitted: boolean;
}

/** Reserves room on a limit's stream, at the revision that the running total has seen, so replicas cannot overbook. */
@Injectable()
export class Reservations {
  private readonly totals;
  private readonly sql;
  private readonly boarding = new Boarding((stream, close: () => Applicant[]) =>
    this.runtime.ledger.update(LIMIT, stream, { actor: ACTOR }, () => this.admit(stream, close())),
  );

  constructor(private readonly runtime: Runtime) {
    this.totals = runtime.projections.use(totalsProjection);
    const { db } = this.totals;
    this.sql = {
      lapse: db.prepare('DELETE FROM reservations WHERE counts_until <= ?'),
      total: db.prepare<[string], number>('SELECT total FROM totals WHERE stream = ?').pluck(),
      held: db.prepare<[string, string], { round: number; amount: number }>(
        'SELECT round, amount FROM reservations WHERE action = ? AND stream = ?',
      ),
      unconfirmed: db
        .prepare<[string], string>('SELECT action FROM reservations WHERE stream = ? AND NOT confirmed')
        .pluck(),
      discard: db.prepare('DELETE FROM reservations WHERE action = ? AND NOT confirmed'),
    };
  }

  /** Whether there is room. A dry run learns that, and takes none. */
  async reserve(state: ActionState, claim: Claim): Promise<boolean> {
    const stream = `limit-${this.runtime.names.hash('limit', claim.limit, claim.holder)}`;
    const applicant = { state, claim, admitted: false };
    await this.boarding.board(stream, applicant);
    return applicant.admitted;
  }

  private async admit(stream: string, applicants: Applicant[]): Promise<LimitFact[]> {
    await this.totals.caughtUp();
    this.sql.lapse.run(this.runtime.now());
    const facts = this.allot(stream, applicants);
    if (applicants.every(({ admitted }) => admitted)) return facts;
    await this.discardOrphans(stream);
    return this.allot(stream, applicants);
  }

  private allot(stream: string, applicants: Applicant[]): LimitFact[] {
    const facts: LimitFact[] = [];
    let total = this.sql.total.get(stream) ?? 0;
    for (const applicant of applicants) {
      const { state, claim } = applicant;
      const held = this.sql.held.get(state.id, stream);
      const more = inMillionths(claim.amount) - (held?.amount ?? 0);
      applicant.admitted = total + more <= inMillionths(claim.max);
      const replaces = !held || state.round > held.round || (state.round === held.round && more > 0);
      if (!applicant.admitted || state.request.dry_run || !replaces) continue;
      total += more;
      const data = {
        limit: claim.limit,
        action: state.id,
        round: state.round,
        amount: claim.amount,
        window_ms: claim.windowMs,
      };
      facts.push({ type: 'limit.reserved', data });
    }
    return facts;
  }

  /** A reservation that lands after its action was cancelled is followed by no event that would release it. */
  private async discardOrphans(stream: string): Promise<void> {
    const states = await this.runtime.actions.loadAll(this.sql.unconfirmed.all(stream));
    await this.totals.caughtUp();
    for (const { id, status } of states) if (!isUnresolved(status)) this.sql.discard.run(id);
  }
}
