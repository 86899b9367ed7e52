import { actionStream, Rulebook, timestamp } from '@deedgate/contracts';
import { evolve, foresee, NO_CONTROL, withEffectRequest } from '@deedgate/domain';
import { judge } from '@deedgate/rules';
import { approvalAtOnce } from '../../services/policy/src/approvals';
import { decide } from '../../services/review/src/decisions';
import { deskConfig } from './desk-config';

export const NOW = Date.parse('2027-01-01T12:00:00Z');
const ID = `act_${'1'.repeat(32)}`;

export const person = (id, ...roles) => ({ kind: 'person', id, roles });
export const LEAD = person('lead', 'support-lead');

export function controlWith(change = () => {}, version = 'v1') {
  const config = deskConfig('');
  change(config);
  return { ...NO_CONTROL, version, rulebook: Rulebook.parse({ tools: config.tools, policy: config.policy }) };
}

/** One action's life, told to the real deciders with no store. Each step gives a new story. */
export class Story {
  constructor(
    readonly state,
    readonly control,
    readonly facts = [],
  ) {}

  static requested(tool, payload, { control = controlWith(), ...data } = {}) {
    const event = {
      type: 'action.requested',
      stream: actionStream(ID),
      revision: 0,
      occurred_at: timestamp(NOW),
      data: {
        agent: 'agent',
        boundary: 'effect-bearing',
        ceiling: 'effect-bearing',
        tool,
        kind: 'effect',
        subject: 's',
        ...data,
      },
      secret: { user_id: 'ann', payload, evidence_refs: ['ticket_1'], input_refs: [] },
    };
    return new Story(evolve(undefined, event), control);
  }

  /** The types of the facts that the last step appended. */
  get appended() {
    return this.facts.map(({ type }) => type);
  }

  and(...facts) {
    return new Story(foresee(this.state, facts), this.control, facts);
  }

  assessed(control = this.control, circumstances = {}) {
    const { state } = this;
    const verdict = judge({ state, content: state.content, ...control, circumstances, now: NOW });
    const next = new Story(state, control);
    if (verdict.kind === 'observe') {
      return next.and({ type: 'observation.requested', data: {}, secret: { look: verdict.look } });
    }
    const data = { ...verdict.assessment, reservations: verdict.claims.map(({ limit }) => limit) };
    const assessed = { type: 'action.assessed', data, secret: verdict.content };
    return next.and(...withEffectRequest(state, [assessed, ...approvalAtOnce(foresee(state, [assessed]), NOW)]));
  }

  observed(before) {
    return this.and({
      type: 'resource.observed',
      data: { ok: true },
      secret: { observation: { before, watched: before } },
    });
  }

  voted(reviewer = LEAD, more = {}) {
    const decision = { decision: 'approved', digest: this.state.assessment?.terms?.digest, release: false, ...more };
    const { facts, refusal } = decide(this.state, reviewer, decision, NOW);
    return Object.assign(this.and(...facts), { refusal: refusal?.code });
  }
}
